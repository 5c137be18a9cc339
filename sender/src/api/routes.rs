//! The table of the API's routes.

use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::middleware;
use axum::routing::{MethodRouter, on};

use super::{Shared, deliveries, endpoints, events, paging, recovery, search, tenants};

struct Route {
    /// Such as `GET /v1/key`.
    name: &'static str,
    handler: MethodRouter<Shared>,
}

fn table() -> Vec<Route> {
    vec![
        route("POST /v1/webhook-endpoints", endpoints::create),
        list("GET /v1/webhook-endpoints", endpoints::list),
        route("GET /v1/webhook-endpoints/{id}", endpoints::get),
        route("PATCH /v1/webhook-endpoints/{id}", endpoints::change),
        route("DELETE /v1/webhook-endpoints/{id}", endpoints::delete),
        route("POST /v1/webhook-endpoints/{id}/secret/rotate", endpoints::rotate),
        route("POST /v1/webhook-endpoints/{id}/test", events::ping),
        list("GET /v1/webhook-endpoints/{id}/deliveries", deliveries::attempts),
        route("GET /v1/webhook-endpoints/{id}/deliveries/{attemptId}", deliveries::attempt),
        list("GET /v1/webhook-endpoints/{id}/waiting", deliveries::waiting),
        route("POST /v1/webhook-endpoints/{id}/dead-letters/replay", deliveries::replay_all),
        route("POST /v1/webhook-endpoints/{id}/recover", recovery::begin),
        route("GET /v1/webhook-endpoints/{id}/recovery", recovery::get),
        route("POST /v1/events", events::publish),
        list("GET /v1/events", search::events),
        route("GET /v1/events/{id}", search::event),
        list("GET /v1/events/{id}/deliveries", search::deliveries),
        route("POST /v1/events/{id}/redeliver", events::redeliver),
        list("GET /v1/event-types", search::event_types),
        list("GET /v1/dead-letters", deliveries::dead_letters),
        route("POST /v1/dead-letters/replay", deliveries::replay_chosen),
        route("POST /v1/dead-letters/{id}/replay", deliveries::replay_one),
        route("GET /v1/overview", tenants::overview),
        route("POST /v1/portal-links", tenants::create_link),
        list("GET /v1/tenants", tenants::list),
        route("DELETE /v1/tenants/{id}", tenants::erase),
        route("GET /v1/key", tenants::describe_key),
    ]
}

pub(super) fn router() -> Router<Shared> {
    let add = |router: Router<_>, it: Route| router.route(split(it.name).1, it.handler);
    table().into_iter().fold(Router::new(), add)
}

/// A route that checks its own query.
fn list<T: 'static>(name: &'static str, handler: impl Handler<T, Shared>) -> Route {
    let method = split(name).0.try_into().expect("the table has only plain methods");
    Route { name, handler: on(method, handler) }
}

fn route<T: 'static>(name: &'static str, handler: impl Handler<T, Shared>) -> Route {
    list(name, handler.layer(middleware::from_fn(paging::refuse_query)))
}

fn split(name: &str) -> (Method, &str) {
    let (method, path) = name.split_once(' ').expect("a route has a method and a path");
    (method.parse().expect("a route's method is a word"), path)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_openapi_document_has_exactly_these_routes() {
        let document: serde_json::Value =
            serde_json::from_str(include_str!("../../openapi.json")).unwrap();
        let mut described = BTreeSet::new();
        for (path, operations) in document["paths"].as_object().unwrap() {
            for method in operations.as_object().unwrap().keys() {
                described.insert(format!("{} {path}", method.to_uppercase()));
            }
        }
        let names = table().into_iter().map(|route| route.name);
        assert_eq!(
            described,
            names.chain(["GET /healthz", "GET /metrics"]).map(Into::into).collect()
        );
    }
}
