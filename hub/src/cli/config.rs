//! `vtable-hub config`. No registration holds a token: such files get committed, and the shim finds its own.

use std::env;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::json;
use vtable_client::Address;
use vtable_client::config::{self, Shared};

const SERVER_NAME: &str = "vtable";

#[derive(Clone, Copy, ValueEnum)]
pub enum McpClient {
    Claude,
    Codex,
    Cursor,
    Vscode,
}

/// The text to run or save. Where it goes is said on stderr, so that stdout can be redirected as it is.
pub fn registration(client: McpClient, address: Address) -> Result<String> {
    let shim = shim_program()?;
    let url = address.to_string();
    let is_default = address == Address::default() && address == config::read::<Shared>()?.address();
    let args = if is_default { vec![] } else { vec!["--url", &url] };
    let command = |program| {
        shlex::try_join([program, "mcp", "add", SERVER_NAME, "--", &shim].into_iter().chain(args.clone()))
    };
    let file = |key: &str| {
        format!("{:#}", json!({ key: { SERVER_NAME: { "type": "stdio", "command": shim, "args": args } } }))
    };
    let (instruction, text) = match client {
        McpClient::Claude => ("Run this in your project's folder:", command("claude")?),
        McpClient::Codex => ("Run this:", command("codex")?),
        McpClient::Cursor => ("Add this to .cursor/mcp.json or ~/.cursor/mcp.json:", file("mcpServers")),
        McpClient::Vscode => ("Add this to .vscode/mcp.json:", file("servers")),
    };
    eprintln!("{instruction}");
    Ok(text)
}

/// The shim beside this program, by its full path, because editors often start with a short PATH.
fn shim_program() -> Result<String> {
    const NAME: &str = "vtable-shim";
    let beside = env::current_exe()?.with_file_name(NAME).with_extension(env::consts::EXE_EXTENSION);
    let program = if beside.is_file() { beside.to_str() } else { Some(NAME) };
    Ok(program.context("the path of vtable-shim is not valid Unicode")?.to_owned())
}
