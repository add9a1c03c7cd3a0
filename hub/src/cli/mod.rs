//! The command line.

mod allow;
mod config;
mod extension;
mod guards;
mod options;
mod package;
mod run;
mod serve;
mod snippet;
mod status;
mod stop;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand};
use vtable_client::api::Caller;
use vtable_client::config::Shared;
use vtable_client::{Address, Client, TOKEN_VARIABLE, Token, URL_VARIABLE};
use vtable_tools::Code;

/// The localhost hub between AI agents and the browser tabs that hold VTable grids. Without a command, it runs
/// until it is stopped. ~/.vtable-bridge/config.toml can hold these options; a flag overrides it.
#[derive(Parser)]
#[command(version)]
pub struct Options {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    serving: options::Options,
    #[command(subcommand)]
    command: Option<Command>,
}

/// Which hub is meant, whether it is to be started or asked.
#[derive(Args)]
struct Target {
    /// The hub's port on 127.0.0.1; 0 starts it on a free one [default: that of --url]
    #[arg(long, global = true)]
    port: Option<u16>,
    /// The hub's address [default: http://127.0.0.1:4399]
    #[arg(long, global = true, env = URL_VARIABLE)]
    url: Option<Address>,
    /// The agent token. Other users can see arguments, so prefer the variable [default: ~/.vtable-bridge/agent-token]
    #[arg(long, global = true, env = TOKEN_VARIABLE, hide_env_values = true)]
    token: Option<Token>,
    /// The page token [default: ~/.vtable-bridge/page-token]
    #[arg(long, global = true, value_name = "TOKEN")]
    page_token: Option<Token>,
}

#[derive(Subcommand)]
enum Command {
    /// Call one tool and print its result as JSON
    Call {
        /// The tool, such as vtable_meta
        tool: String,
        /// Its arguments, as a JSON object
        #[arg(default_value = "{}")]
        json: String,
    },
    /// Play a replay file in a browser; exits with 1 if a step fails, and 2 if it can't run
    Run(run::Options),
    /// Show the tabs and their roles, or why none is connected, and the link to the hub's page
    Status,
    /// Stop the hub, and lift the guards that the next one would keep
    Stop,
    /// Let pages from an origin attach, from now on and with no restart
    Allow(allow::Options),
    /// Print the script tag, the bookmarklet and the console line that attach a page
    Snippet,
    /// Write the browser extension, paired with this hub, and print how to load it
    Extension {
        /// Where to write it [default: the folder of last time, or ~/.vtable-bridge/extension]
        folder: Option<PathBuf>,
    },
    /// Print the bridge and its tools as JSON, for `make package`
    #[command(hide = true)]
    PackageParts,
    /// Print the registration of vtable-shim for an MCP client
    Config {
        /// The client
        client: config::McpClient,
    },
}

impl Options {
    pub async fn run(self) -> Result<ExitCode> {
        let Self { target, serving, command } = self;
        let Some(command) = command else {
            return serve::run(target, serving).await.map(|()| ExitCode::SUCCESS);
        };
        // `vtable-hub --read-only call …` must not look as if it were safe.
        ensure!(
            serving == options::Options::default(),
            "the options for running a hub have no effect on a command; give them when you start the hub"
        );
        let output = match command {
            Command::Call { tool, json } => return call(&target.client()?, &tool, &json).await,
            Command::Run(options) => return Ok(run::run(options).await),
            Command::Status => status::report(&target.client()?).await?,
            Command::Stop => stop::run(&target.client()?).await?,
            Command::Allow(options) => allow::run(options, &target.client()?).await?,
            Command::Snippet => snippet::all(target).await?,
            Command::Extension { folder } => extension::install(target, folder)?,
            Command::PackageParts => package::parts(),
            Command::Config { client } => config::registration(client, target.address()?)?,
        };
        print(&output)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Target {
    fn address(&self) -> Result<Address> {
        match self.port.map(|port| Address { port }).or(self.url) {
            Some(given) => Ok(given),
            None => Ok(vtable_client::config::read::<Shared>()?.address()),
        }
    }

    fn client(&self) -> Result<Client> {
        Ok(Client::new(self.address()?, self.token.clone()))
    }
}

/// The result goes to stdout and an error to stderr, each as the JSON that an MCP client would get.
async fn call(client: &Client, tool: &str, json: &str) -> Result<ExitCode> {
    let outcome = match serde_json::from_str(json) {
        Ok(args) => client.call(tool, &args, &Caller::new("cli")).await,
        Err(cause) => {
            Err(Code::BadArguments.error(format!("The arguments must be one JSON object: {cause}.")))
        }
    };
    match outcome {
        Ok(result) => print(result.get()).map(|()| ExitCode::SUCCESS),
        Err(error) => {
            eprintln!("{}", serde_json::to_string(&error)?);
            Ok(ExitCode::FAILURE)
        }
    }
}

/// Unlike `println!`, does not panic when the reader has gone.
fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(format!("{text}\n").as_bytes())?)
}
