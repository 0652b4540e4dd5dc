//! The portal's files, from inside the binary. Its pages are all in the URL's fragment.

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use super::error::{ApiError, ApiResult};
use super::extract::Path;
use super::{Api, ApiState};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/portal.rs"));
const WITHOUT_PORTAL: &str = include_str!("without_portal.html");
const TYPES: [(&str, &str); 5] = [
    (".txt", "text/plain"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".wasm", "application/wasm"),
    (".svg", "image/svg+xml"),
];

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/", get(page)).route("/assets/{name}", get(asset))
}

pub(crate) fn is_built() -> bool {
    file("index.html").is_some()
}

/// The page of `--html`, without its contents. None if the binary has no portal.
pub fn report_page() -> Option<&'static str> {
    let (_, contents) =
        FILES.iter().find(|(name, _)| name.starts_with("report-") && name.ends_with(".txt"))?;
    str::from_utf8(contents).ok()
}

fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(known, _)| *known == name).map(|&(_, contents)| contents)
}

/// The nonce is for the editor, which writes its own style sheet.
async fn page(State(api): State<Api>) -> ApiResult<Response> {
    let nonce = crate::secrets::random_hex()?;
    let html = file("index.html")
        .map_or(WITHOUT_PORTAL.into(), String::from_utf8_lossy)
        .replace("STYLE_NONCE", &nonce);
    Ok((api.guard_headers(&format!(" 'nonce-{nonce}'")), [(header::CACHE_CONTROL, "no-store")], Html(html))
        .into_response())
}

/// Names have their contents' hashes in them, so a browser may keep them for good.
async fn asset(State(api): State<Api>, Path(name): Path<String>, request: HeaderMap) -> ApiResult<Response> {
    let takes_gzip = request
        .get(header::ACCEPT_ENCODING)
        .is_some_and(|list| list.to_str().is_ok_and(|list| list.contains("gzip")));
    let packed = file(&format!("{name}.gz")).filter(|_| takes_gzip);
    let found = TYPES.into_iter().find(|(ending, _)| name.ends_with(ending)).zip(packed.or(file(&name)));
    let ((_, kind), contents) =
        found.ok_or_else(|| ApiError::not_found("the portal has no such file; reload the page"))?;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    Ok((api.guard_headers(""), headers, packed.map(|_| [(header::CONTENT_ENCODING, "gzip")]), contents)
        .into_response())
}

impl ApiState {
    /// Workers are made from the page's own script, so that they start while the sentinel is away.
    fn guard_headers(&self, more_styles: &str) -> [(header::HeaderName, String); 3] {
        let beacon = self.beacon.client_url().map(|url| format!(" {url}")).unwrap_or_default();
        let policy = format!(
            "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'{more_styles}; img-src 'self' data:; \
             worker-src blob:; connect-src 'self'{beacon}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        );
        [
            (header::CONTENT_SECURITY_POLICY, policy),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
            (header::REFERRER_POLICY, "no-referrer".to_owned()),
        ]
    }
}
