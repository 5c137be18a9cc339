//! What the operator is told about tenants' endpoints.

use serde_json::{Value, json};

use crate::clock;
use crate::event::Event;
use crate::space::Space;
use crate::store::{Finished, Route};

const FAILING: &str = "endpoint.failing";
const RECOVERED: &str = "endpoint.recovered";
const PAUSED: &str = "endpoint.paused";
const DEAD: &str = "delivery.dead";
pub(crate) const TYPES: [&str; 4] = [DEAD, FAILING, PAUSED, RECOVERED];
/// A round makes every notice's deliveries itself, so they must be few.
pub(crate) const MAX_ENDPOINTS: i64 = 10;

pub(crate) fn failing(route: &Route) -> Event {
    let since = route.standing.failing_since.map(clock::iso);
    new(FAILING, route, json!({ "failingSince": since, "lastError": route.standing.last_error }))
}

pub(crate) fn recovered(route: &Route) -> Event {
    new(RECOVERED, route, json!({}))
}

pub(crate) fn paused(route: &Route, reason: &str) -> Event {
    new(PAUSED, route, json!({ "reason": reason }))
}

pub(crate) fn dead(
    route: &Route,
    Finished { event_id, event_type, report, .. }: &Finished,
) -> Event {
    let details = json!({
        "eventId": event_id,
        "eventType": event_type,
        "attempts": report.attempt,
        "lastError": report.error,
    });
    new(DEAD, route, details)
}

fn new(event_type: &str, Route { id, space, url, .. }: &Route, mut data: Value) -> Event {
    data["tenant"] = space.tenant().into();
    data["endpointId"] = id.as_str().into();
    data["url"] = url.as_str().into();
    let operator = Space::of_operator(space.mode());
    Event {
        about: Some(space.clone()),
        ..Event::new(operator, event_type.into(), data.to_string(), crate::id::new("req"))
    }
}
