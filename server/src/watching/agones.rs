//! Ready, health and shutdown, told to the Agones sidecar through its SDK's REST interface.

use std::sync::Arc;
use std::time::Duration;

use super::{Monitor, Phase};
use crate::ServeError;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// Agones expects a ping every 5 s unless told otherwise.
const HEALTH_EVERY: Duration = Duration::from_secs(2);
/// The sidecar may start after the server.
const RETRY_AFTER: Duration = Duration::from_millis(500);
const CALL_TIME: Duration = Duration::from_secs(2);
const SHUTDOWN_TRIES: usize = 3;

#[derive(Clone)]
pub(crate) struct Agones {
    port: u16,
    agent: ureq::Agent,
}

impl Agones {
    /// `None` outside Agones.
    pub(crate) fn from_environment() -> Result<Option<Self>, ServeError> {
        let Some(given) = std::env::var_os(PORT_VARIABLE).filter(|given| !given.is_empty()) else {
            return Ok(None);
        };
        let port = given
            .to_str()
            .and_then(|port| port.trim().parse().ok())
            .filter(|&port| port > 0);
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(CALL_TIME));
        Ok(Some(Self {
            port: port.ok_or(ServeError::AgonesPort)?,
            agent: config.build().new_agent(),
        }))
    }

    async fn post(&self, path: &str) -> Result<(), String> {
        let (agent, url) = (
            self.agent.clone(),
            format!("http://localhost:{}/{path}", self.port),
        );
        let call = move || {
            agent
                .post(url)
                .content_type("application/json")
                .send("{}")?
                .body_mut()
                .read_to_vec()
        };
        let result = tokio::task::spawn_blocking(call)
            .await
            .map_err(|error| error.to_string())?;
        result
            .map(drop)
            .map_err(|error| format!("can't tell Agones /{path} on port {}: {error}", self.port))
    }

    /// Reports health for as long as the driver answers, and readiness once the resources have
    /// started.
    pub(crate) async fn keep_informed(self, monitor: Arc<Monitor>) {
        let (mut is_ready, mut was_failing) = (false, false);
        loop {
            if let Some(report) = monitor.report().await {
                let mut result = self.post("health").await;
                if !is_ready && report.phase == Phase::Running {
                    result = self
                        .post("ready")
                        .await
                        .inspect(|()| tracing::info!("told Agones that the server is ready"));
                    is_ready = result.is_ok();
                }
                match (
                    &result,
                    std::mem::replace(&mut was_failing, result.is_err()),
                ) {
                    (Err(message), false) => tracing::warn!("{message}; trying again"),
                    (Ok(()), true) => tracing::info!("Agones answers again"),
                    _ => {}
                }
            }
            tokio::time::sleep(if is_ready && !was_failing {
                HEALTH_EVERY
            } else {
                RETRY_AFTER
            })
            .await;
        }
    }

    pub(crate) async fn shut_down(&self) {
        for tries in 1..=SHUTDOWN_TRIES {
            match self.post("shutdown").await {
                Ok(()) => return,
                Err(message) if tries == SHUTDOWN_TRIES => tracing::warn!("{message}"),
                Err(_) => tokio::time::sleep(RETRY_AFTER).await,
            }
        }
    }
}
