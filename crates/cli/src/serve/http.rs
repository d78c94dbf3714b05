//! The health and Prometheus endpoints.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::monitor::Monitor;
use crate::failure::Failure;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves for as long as the runtime lasts, and returns the address that it got.
pub fn start(
    runtime: &Runtime,
    address: SocketAddr,
    monitor: &Arc<Monitor>,
) -> Result<SocketAddr, Failure> {
    let refused = |error| Failure::Input(format!("cannot serve HTTP on {address}: {error}"));
    let listener = runtime
        .block_on(TcpListener::bind(address))
        .map_err(refused)?;
    let bound = listener.local_addr().map_err(refused)?;
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(Arc::clone(monitor));
    runtime.spawn(axum::serve(listener, routes).into_future());
    Ok(bound)
}

async fn health(State(monitor): State<Arc<Monitor>>) -> (StatusCode, &'static str) {
    if monitor.is_ticking() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "stalled\n")
    }
}

async fn readiness(monitor: State<Arc<Monitor>>) -> (StatusCode, &'static str) {
    if monitor.draining.get() == 0 {
        health(monitor).await
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "draining\n")
    }
}

async fn metrics(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &monitor.registry())
        .expect("a string takes every write");
    ([(header::CONTENT_TYPE, OPEN_METRICS)], text)
}
