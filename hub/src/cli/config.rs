//! `vtable-hub config`. No registration holds a token: such files get committed, and the shim finds its own.

use std::env;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::json;
use vtable_client::config::{self, Shared};
use vtable_client::{Address, TOKEN_VARIABLE};

use super::guards::AUDIT_LOG_VARIABLE;

const SERVER_NAME: &str = "vtable";
/// What a hub that the shim starts, and its browser, read from the environment. None is a secret.
const HUB_VARIABLES: [&str; 7] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
    "CHROME_PATH",
    AUDIT_LOG_VARIABLE,
];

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
    let command = |program, variables: &[String]| {
        let variables = variables.iter().flat_map(|variable| ["--env", variable]);
        let words = [program, "mcp", "add", SERVER_NAME].into_iter().chain(variables).chain(["--", &shim]);
        shlex::try_join(words.chain(args.clone()))
    };
    let file = |key: &str| {
        format!("{:#}", json!({ key: { SERVER_NAME: { "type": "stdio", "command": shim, "args": args } } }))
    };
    let (instruction, text) = match client {
        McpClient::Claude => ("Run this in your project's folder:", command("claude", &[])?),
        McpClient::Codex => (&*codex_instruction(), command("codex", &set_variables())?),
        McpClient::Cursor => ("Add this to .cursor/mcp.json or ~/.cursor/mcp.json:", file("mcpServers")),
        McpClient::Vscode => ("Add this to .vscode/mcp.json:", file("servers")),
    };
    eprintln!("{instruction}");
    Ok(text)
}

/// Codex gives a server little more than HOME and PATH. Its command takes only values, and its file also names.
fn codex_instruction() -> String {
    let names: Vec<_> = HUB_VARIABLES.into_iter().chain([TOKEN_VARIABLE]).collect();
    format!(
        "Codex passes on few variables, so the command below gives the hub this terminal's values. If they change \
         between logins, or you set {TOKEN_VARIABLE}, leave out each --env, and then add this under \
         [mcp_servers.{SERVER_NAME}] in ~/.codex/config.toml:\n  env_vars = {}\nRun this:",
        json!(names)
    )
}

fn set_variables() -> Vec<String> {
    let pair = |name| Some(format!("{name}={}", env::var(name).ok().filter(|value| !value.is_empty())?));
    HUB_VARIABLES.into_iter().filter_map(pair).collect()
}

/// The shim beside this program, by its full path, because editors often start with a short PATH.
fn shim_program() -> Result<String> {
    const NAME: &str = "vtable-shim";
    let beside = env::current_exe()?.with_file_name(NAME).with_extension(env::consts::EXE_EXTENSION);
    let program = if beside.is_file() { beside.to_str() } else { Some(NAME) };
    Ok(program.context("the path of vtable-shim is not valid Unicode")?.to_owned())
}
