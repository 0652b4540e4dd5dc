use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::spool::Spool;

/// A part is read only when the client is ready for it.
impl IntoResponse for Spool {
    fn into_response(self) -> Response {
        let length = [(header::CONTENT_LENGTH, self.len())];
        (length, Body::from_stream(futures_util::stream::iter(self.parts()))).into_response()
    }
}
