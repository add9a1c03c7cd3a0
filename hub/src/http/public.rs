//! The routes that need no token. None of them may reveal one: any site can load a script from here.

use std::hash::{DefaultHasher, Hasher};
use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG,
    IF_NONE_MATCH,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;
use vtable_client::api::{HUB_NAME, Health};

use super::App;
use crate::site::Entry;
use crate::{BRIDGE_SCRIPT as SCRIPT, VERSION};

const CHUNK_BYTES: usize = 64 << 10;
/// A page with `Cross-Origin-Embedder-Policy: require-corp` loads only what says this. Any other page can anyway.
const FOR_ANY_PAGE: [(&str, &str); 1] = [("cross-origin-resource-policy", "cross-origin")];

static SCRIPT_ETAG: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    hasher.write(SCRIPT.as_bytes());
    format!("\"{:x}\"", hasher.finish())
});

#[derive(Deserialize)]
pub struct HealthQuery {
    challenge: Option<String>,
}

/// Answers whatever the Origin: a bridge whose socket fails asks here to learn whether the hub is up.
pub async fn health(State(app): State<Arc<App>>, Query(query): Query<HealthQuery>) -> impl IntoResponse {
    let proof = query.challenge.map(|challenge| app.hub.settings.agent_token.proof(&challenge, app.address));
    let health = Health { name: HUB_NAME.into(), version: VERSION.into(), proof };
    (FOR_ANY_PAGE, [(CACHE_CONTROL, "no-store")], Json(health))
}

/// Revalidated on every load, so that a page always gets the bridge that matches the hub.
pub async fn script(headers: HeaderMap) -> Response {
    // `import()` and a tag with `crossorigin` need CORS.
    let common =
        [(ETAG, SCRIPT_ETAG.as_str()), (CACHE_CONTROL, "no-cache"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    if headers.get(IF_NONE_MATCH).is_some_and(|held| *held == *SCRIPT_ETAG) {
        return (StatusCode::NOT_MODIFIED, FOR_ANY_PAGE, common).into_response();
    }
    (FOR_ANY_PAGE, common, [(CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT).into_response()
}

pub async fn site(State(app): State<Arc<App>>, uri: Uri) -> Response {
    let Some(site) = app.hub.settings.site.clone() else {
        let message = "Not found. This hub serves no pages; `vtable-hub --static DIR` does.\n";
        return (StatusCode::NOT_FOUND, message).into_response();
    };
    let path = uri.path().to_owned();
    match spawn_blocking(move || site.open(&path)).await {
        Ok(Ok(Entry::File { content_type, length, start, rest })) => {
            let headers = [
                (CONTENT_TYPE, content_type),
                (CONTENT_LENGTH, &length.to_string()),
                (CACHE_CONTROL, "no-cache"),
                (CONTENT_SECURITY_POLICY, "frame-ancestors 'self'"),
            ];
            let content = Cursor::new(start).chain(tokio::fs::File::from_std(rest)).take(length);
            (headers, Body::from_stream(ReaderStream::with_capacity(content, CHUNK_BYTES))).into_response()
        }
        Ok(Ok(Entry::Folder)) => {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&format!("{}/{query}", uri.path())).into_response()
        }
        _ => (StatusCode::NOT_FOUND, "Not found. Dotfiles and symbolic links are never served.\n")
            .into_response(),
    }
}
