//! The arguments that say which server to join, and as whom. `join`, `play` and `bots` share them.

use clap::Args;
use whipcord_client_sync::ConnectOptions;

#[derive(Debug, Args)]
pub struct ServerArguments {
    /// The server, as HOST:PORT, or HOST for port 7777
    #[arg(value_name = "ADDR")]
    address: String,
    /// The server's password, if it has one
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    password: Option<String>,
}

impl ServerArguments {
    pub fn options(&self, nickname: &str) -> ConnectOptions {
        let mut options = ConnectOptions::new(&self.address, nickname);
        options.password.clone_from(&self.password);
        options
    }
}

#[derive(Debug, Args)]
pub struct PlayerArguments {
    /// The player's nickname
    #[arg(long, value_name = "N", default_value = "player")]
    name: String,
    /// Join with this profile's own key, so that servers take you for another player
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    server: ServerArguments,
    /// What the server's playerConnecting gets as request.joinToken
    #[arg(long, value_name = "TEXT")]
    token: Option<String>,
    /// The key that the server must have, as it prints it at its start. It replaces the pinned one
    #[arg(long, value_name = "FINGERPRINT")]
    server_key: Option<String>,
}

impl PlayerArguments {
    pub fn options(&self) -> ConnectOptions {
        let mut options = self.server.options(&self.name);
        options.profile.clone_from(&self.profile);
        options.join_token.clone_from(&self.token);
        options.server_key.clone_from(&self.server_key);
        options
    }
}
