//! The checks that come before a route.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use vtable_client::{Address, Token};
use vtable_tools::Code;

use super::App;
use super::api::Failure;
use super::unauthenticated::Slot;

/// For every route. A site that points its own name at 127.0.0.1 reaches the hub, but under that name.
pub async fn host(State(address): State<Address>, request: Request, next: Next) -> impl IntoResponse {
    let is_ours = single_header(request.headers(), HOST).is_some_and(|host| {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse() == Ok(address.port)
    });
    let response = if is_ours {
        next.run(request).await
    } else {
        let message = format!("The hub does not answer to this Host. Its address is {address}.");
        Failure::from(Code::Denied.error(message)).into_response()
    };
    ([(X_CONTENT_TYPE_OPTIONS, "nosniff")], response)
}

/// For the routes of agents.
pub async fn agent(
    State(app): State<Arc<App>>,
    Extension(slot): Extension<Arc<Slot>>,
    request: Request,
    next: Next,
) -> Response {
    if request.headers().contains_key(ORIGIN) {
        let message = "Web pages may not call this route. Call it from a program, with no Origin header.";
        return Failure::from(Code::Denied.error(message)).into_response();
    }
    if !has_bearer_token(request.headers(), &app.hub.settings.agent_token) {
        let message = "Send the agent token as `Authorization: Bearer TOKEN`. Unless the hub was started with \
                       another, it is in ~/.vtable-bridge/agent-token.";
        return ([(WWW_AUTHENTICATE, "Bearer")], Failure::from(Code::Unauthorized.error(message)))
            .into_response();
    }
    slot.mark_authenticated();
    next.run(request).await
}

pub fn has_bearer_token(headers: &HeaderMap, token: &Token) -> bool {
    let credentials = single_header(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
    credentials
        .is_some_and(|(scheme, offered)| scheme.eq_ignore_ascii_case("bearer") && token.matches(offered))
}

/// The value of a header that is there exactly once.
pub fn single_header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}
