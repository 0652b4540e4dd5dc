use muster_protocol::node::BeaconAccess;

use crate::BeaconError;

/// The signed requests that listening needs.
pub trait Sentinel: Clone + Send + Sync + 'static {
    fn beacon_access(&self) -> impl Future<Output = Result<BeaconAccess, BeaconError>> + Send;
    fn open_stream(&self) -> impl Future<Output = Result<reqwest::Response, BeaconError>> + Send;
}
