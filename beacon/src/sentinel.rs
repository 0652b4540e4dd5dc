use bytes::Bytes;
use futures_util::stream::BoxStream;
use muster_protocol::node::BeaconAccess;

use crate::BeaconError;

/// A response's body, as it arrives.
pub type ByteStream = BoxStream<'static, reqwest::Result<Bytes>>;

/// The signed requests that listening needs.
pub trait Sentinel: Clone + Send + Sync + 'static {
    fn beacon_access(&self) -> impl Future<Output = Result<BeaconAccess, BeaconError>> + Send;
    fn open_stream(&self) -> impl Future<Output = Result<ByteStream, BeaconError>> + Send;
}
