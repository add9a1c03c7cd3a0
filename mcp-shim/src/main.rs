//! `vtable-shim`: the MCP server on stdio.

#![deny(clippy::print_stdout)]

use std::error::Error;
use std::sync::Arc;
use std::{env, io, process};

use clap::{Parser, value_parser};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tracing::Level;
use vtable_client::config::{self, Shared};
use vtable_client::{Address, Client, TOKEN_VARIABLE, URL_VARIABLE};
use vtable_shim::{Family, RemoteHub, ResultLimit, Server, stop_signal};

/// An MCP server on stdio that lets an agent read, query and edit the VTable grids in a browser tab. It
/// forwards calls to vtable-hub, and starts one if none is running.
#[derive(Parser)]
#[command(version, after_help = "The agent token is VTABLE_HUB_TOKEN, or else ~/.vtable-bridge/agent-token.")]
struct Options {
    /// The hub's address [default: that of ~/.vtable-bridge/config.toml, or http://127.0.0.1:4399]
    #[arg(long, env = URL_VARIABLE)]
    url: Option<Address>,
    /// The families of tools to offer
    #[arg(long, value_name = "FAMILIES", value_delimiter = ',', default_value = Family::DEFAULTS)]
    tools: Vec<Family>,
    /// The largest result that the client takes; a call's max_bytes is lowered to it [default: by the client's name]
    #[arg(long, value_name = "BYTES")]
    max_bytes: Option<ResultLimit>,
    /// A hub started by this shim exits after this long without a tab or a call [default: that of config.toml, or 28800]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    hub_idle: Option<u32>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(Level::WARN).init();
    let outcome = tokio::select! {
        // Signals are listened for before the first answer goes out.
        biased;
        signalled = async { stop_signal()?.await; Ok(()) } => signalled,
        served = serve(options) => served,
    };
    if let Err(error) = &outcome {
        eprintln!("error: {error}");
    }
    // Returning would wait for the thread that is blocked reading stdin.
    process::exit(outcome.is_err().into())
}

async fn serve(options: Options) -> Result<(), Box<dyn Error>> {
    let token = env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().parse()).transpose();
    let token = token.map_err(|rule| format!("{TOKEN_VARIABLE}: {rule}"))?;
    let address = match options.url {
        Some(given) => given,
        None => config::read::<Shared>()?.address(),
    };
    let hub = Arc::new(RemoteHub::new(Client::new(address, token), options.hub_idle));
    let server = Server::new(hub.clone(), &options.tools, options.max_bytes.unwrap_or_default());
    // Pages need a hub to attach to before the first call is made.
    tokio::spawn(async move { hub.ensure_running().await.inspect_err(|error| tracing::warn!("{error}")) });
    match server.serve(rmcp::transport::stdio()).await {
        Ok(session) => drop(session.waiting().await?),
        // The input ended before a session began, as it does when a client only probes.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
