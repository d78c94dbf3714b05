//! Reports a server's state to the Agones sidecar in its pod.

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use agones::{Sdk, Status};
use tokio::net::lookup_host;
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::monitor::{Assignment, Monitor};
use crate::failure::Failure;

/// Well inside the five seconds that Agones allows by default.
const HEALTH_PERIOD: Duration = Duration::from_secs(1);
const ALLOCATION_POLL_PERIOD: Duration = Duration::from_secs(1);
/// The longest wait for an answer, or for the pod to be given its address.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Runs a server under Agones. `open` is given the public addresses and returns the match, which
/// is run once it has been reported ready. Shutdown is reported however either of them ends.
pub fn supervise<Play: FnOnce() -> Result<(), Failure>>(
    runtime: &Runtime,
    monitor: &Arc<Monitor>,
    open: impl FnOnce(&[SocketAddr]) -> Result<Play, Failure>,
) -> Result<(), Failure> {
    let mut sdk = call(runtime, "reach the sidecar", Sdk::new(None, None))?;
    let serve = || {
        let public = call(
            runtime,
            "learn the public address",
            public_addresses(&mut sdk),
        )?;
        let play = open(&public)?;
        runtime.spawn(report_health(sdk.clone(), Arc::clone(monitor)));
        monitor.assign(Assignment::Reserve);
        runtime.spawn(await_allocation(sdk.clone(), Arc::clone(monitor)));
        call(runtime, "report ready", sdk.ready())?;
        info!("reported ready to Agones");
        play()
    };
    let served = serve();
    // When a pod is deleted, its sidecar may go first.
    match call(runtime, "report shutdown", sdk.shutdown()) {
        Ok(()) => info!("reported shutdown to Agones"),
        Err(error) => warn!(%error, "stopping all the same"),
    }
    served
}

fn call<T, E: Display>(
    runtime: &Runtime,
    task: &str,
    call: impl Future<Output = Result<T, E>>,
) -> Result<T, Failure> {
    let failed = |why: &dyn Display| Failure::Input(format!("Agones: cannot {task}: {why}"));
    let answer = runtime.block_on(async { timeout(TIMEOUT, call).await });
    answer
        .map_err(|_| failed(&"no answer in time"))?
        .map_err(|error| failed(&error))
}

/// Every address of the node with every port of the game server: a token may name any of them.
async fn public_addresses(sdk: &mut Sdk) -> agones::errors::Result<Vec<SocketAddr>> {
    loop {
        let status = sdk.get_gameserver().await?.status.unwrap_or_default();
        let addresses = resolve(&status).await;
        if !addresses.is_empty() {
            return Ok(addresses);
        }
        sleep(Duration::from_millis(200)).await;
    }
}

async fn resolve(status: &Status) -> Vec<SocketAddr> {
    let others = status.addresses.iter().map(|other| &other.address);
    let mut addresses = Vec::new();
    for host in others
        .chain([&status.address])
        .filter(|host| !host.is_empty())
    {
        for port in status
            .ports
            .iter()
            .filter_map(|port| u16::try_from(port.port).ok())
        {
            // A node's own name need not resolve inside a pod.
            addresses.extend(
                lookup_host((host.as_str(), port))
                    .await
                    .into_iter()
                    .flatten(),
            );
        }
    }
    addresses.sort();
    addresses.dedup();
    addresses
}

/// Polls rather than watches: the sidecar answers from its cache, and there is no stream to mend.
async fn await_allocation(mut sdk: Sdk, monitor: Arc<Monitor>) {
    loop {
        if let Ok(Ok(server)) = timeout(TIMEOUT, sdk.get_gameserver()).await
            && server.status.is_some_and(|it| it.state == "Allocated")
        {
            info!("allocated by Agones");
            return monitor.assign(Assignment::Allocated);
        }
        sleep(ALLOCATION_POLL_PERIOD).await;
    }
}

/// Pings only while the match ticks, so that Agones replaces a server that has hung.
async fn report_health(sdk: Sdk, monitor: Arc<Monitor>) {
    let mut pings = sdk.health_check();
    loop {
        if monitor.is_ticking() && pings.send(()).await.is_err() {
            warn!("the health stream to Agones broke; opening another");
            pings = sdk.health_check();
        }
        sleep(HEALTH_PERIOD).await;
    }
}
