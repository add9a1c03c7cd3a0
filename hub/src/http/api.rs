//! The routes of agents.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Serialize;
use tokio::sync::watch;
use vtable_client::api::{
    CALLER_HEADER, Caller, Reply, STEPS_HEADER, STREAMED, Stage, StageLine, Status, body_too_large,
};
use vtable_shim::Family;
use vtable_tools::wire::{CallBody, ResultJson};
use vtable_tools::{Code, Definition, Error, Tool};

use super::App;
use super::mcp::{Chosen, families};
use crate::progress::Progress;

pub async fn call(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    body: Result<Json<CallBody>, JsonRejection>,
) -> Result<Response, Failure> {
    let Json(CallBody { tool, args }) = body?;
    let caller = headers.get(CALLER_HEADER).map(|name| Caller::from_header(name.as_bytes()));
    let progress = Progress::default();
    let stages = progress.stage.subscribe();
    let call = async move {
        app.hub.call(&tool, args.unwrap_or_default(), caller.unwrap_or_default(), progress).await
    };
    if headers.get(ACCEPT).is_some_and(|accepted| accepted == STREAMED) {
        return Ok(([(CONTENT_TYPE, STREAMED)], streamed(call, stages, headers.contains_key(STEPS_HEADER)))
            .into_response());
    }
    Ok(success(call.await?).into_response())
}

/// A line for each stage, and then the reply. The body owns the call, so hanging up withdraws it.
fn streamed(
    call: impl Future<Output = vtable_tools::Result<ResultJson>> + Send + 'static,
    stages: watch::Receiver<Stage>,
    has_steps: bool,
) -> Body {
    let lines = stream::unfold(Some((Box::pin(call), stages)), move |pending| async move {
        let (mut call, mut stages) = pending?;
        tokio::select! {
            biased;
            outcome = &mut call => Some((line(&Reply::from(outcome)), None)),
            Ok(()) = stages.changed() => {
                let stage = match *stages.borrow_and_update() {
                    Stage::InPage(_) if !has_steps => Stage::Running,
                    stage => stage,
                };
                Some((line(&StageLine { stage }), Some((call, stages))))
            }
        }
    });
    Body::from_stream(lines)
}

/// A page's result is passed on as it came, and may have line breaks between its tokens.
fn line(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)?.replace(['\r', '\n'], " ") + "\n")
}

#[derive(Serialize)]
pub struct ToolList {
    tools: Vec<Definition>,
}

/// In the shape of MCP's `tools/list`.
pub async fn tools(choice: Chosen) -> Result<Json<ToolList>, Failure> {
    Ok(Json(ToolList { tools: Family::tools_of(&families(choice)?).map(Tool::definition).collect() }))
}

pub async fn status(State(app): State<Arc<App>>) -> Json<Reply<Status>> {
    success(app.status())
}

#[derive(Serialize)]
pub struct Stopping {
    stopping: bool,
}

pub async fn stop(State(app): State<Arc<App>>) -> Json<Reply<Stopping>> {
    app.stop_request.notify_one();
    success(Stopping { stopping: true })
}

pub async fn wrong_method() -> Failure {
    let error =
        Code::BadArguments.error("Use POST for /api/call and /api/stop, and GET for the other routes.");
    Failure(StatusCode::METHOD_NOT_ALLOWED, error)
}

fn success<T>(result: T) -> Json<Reply<T>> {
    Json(Ok(result).into())
}

/// An error as an HTTP response.
pub struct Failure(StatusCode, Error);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, Json(Reply::<()>::from(Err(self.1)))).into_response()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.code {
            Code::BadArguments => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Denied => StatusCode::FORBIDDEN,
            Code::UnknownTool | Code::NotFound => StatusCode::NOT_FOUND,
            Code::NotPrimary | Code::Conflict => StatusCode::CONFLICT,
            Code::TabGone => StatusCode::GONE,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::Busy => StatusCode::TOO_MANY_REQUESTS,
            // Not 502 or 504, which HTTP libraries tend to retry.
            Code::OutcomeUnknown | Code::PageError => StatusCode::INTERNAL_SERVER_ERROR,
            Code::NoTab | Code::Unresponsive => StatusCode::SERVICE_UNAVAILABLE,
            Code::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self(status, error)
    }
}

impl From<JsonRejection> for Failure {
    fn from(rejection: JsonRejection) -> Self {
        let error = Code::BadArguments.error(format!(
            r#"Send JSON of the form {{"tool": NAME, "args": {{…}}}}. {}."#,
            rejection.body_text()
        ));
        match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => body_too_large().into(),
            status @ StatusCode::UNSUPPORTED_MEDIA_TYPE => Self(status, error),
            _ => error.into(),
        }
    }
}
