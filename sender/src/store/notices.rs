//! Deciding on notices, and storing them with the change that they tell of.

use std::collections::{BTreeSet, HashMap};

use sqlx::Result;

use super::connection::{Row, integer, json};
use super::{Audience, Delivery, Route, Transaction};
use crate::event::Event;
use crate::space::Space;
use crate::{clock, notice};

/// An endpoint that keeps failing and recovering is announced this many times, and then once in
/// each interval.
const BURST: i64 = 5;
const INTERVAL: i64 = 5 * clock::MINUTE;

impl Transaction {
    /// Notices for those routes that have begun to fail, or have recovered. Their standings must
    /// have been saved. The rows decide, so that only one server tells of each change.
    pub(crate) async fn announce(&mut self, routes: &[&Route]) -> Result<Vec<Event>> {
        let (failing, recovered): (Vec<&Route>, Vec<&Route>) = (routes.iter())
            .filter(|it| it.standing.is_failing() != it.is_announced && !it.space.is_operator())
            .partition(|it| it.standing.is_failing());
        let set = format!(
            "announced_at = $2,
             notice_clock = {INTERVAL} + CASE WHEN notice_clock > $2 THEN notice_clock ELSE $2 END"
        );
        let is_due = format!(
            "announced_at IS NULL AND failing_since IS NOT NULL AND notice_clock <= $2 + {}",
            (BURST - 1) * INTERVAL
        );
        let failing = self.mark(failing, &set, &is_due, Some(clock::now())).await?;
        let is_due = "announced_at IS NOT NULL AND failing_since IS NULL";
        let recovered = self.mark(recovered, "announced_at = NULL", is_due, None).await?;
        let notices = failing.into_iter().map(notice::failing);
        Ok(notices.chain(recovered.into_iter().map(notice::recovered)).collect())
    }

    /// Stores the notices that the operator subscribes to. Returns the endpoints that they are for.
    pub(crate) async fn notify(&mut self, mut notices: Vec<Event>) -> Result<Vec<(Space, String)>> {
        notices.retain(|it| it.about.as_ref().is_some_and(|space| !space.is_operator()));
        let kinds: BTreeSet<_> = notices.iter().map(|it| (&it.space, &*it.event_type)).collect();
        let audiences: Vec<_> = (kinds.iter())
            .map(|(space, event_type)| Audience { space, event_type, after: "" })
            .collect();
        let routes = self.subscribers(&audiences, notice::MAX_ENDPOINTS as usize).await?;
        let routes: HashMap<_, _> = kinds.iter().copied().zip(routes).collect();

        let (mut wanted, mut deliveries) = (Vec::new(), Vec::new());
        for notice in &notices {
            let Event { id, space, event_type, correlation_id, created_at, data, .. } = notice;
            let routes = &routes[&(space, event_type.as_str())];
            let delivery = |it| Delivery::new(it, id, correlation_id, *created_at, data.len());
            deliveries.extend(routes.iter().map(delivery));
            wanted.extend((!routes.is_empty()).then_some(notice));
        }
        self.publish(&wanted).await?;
        self.save_deliveries(&Vec::from_iter(&deliveries)).await?;
        Ok(routes.into_values().flatten().map(|route| (route.space, route.id)).collect())
    }

    /// Updates and returns the routes that meet `condition`. `$2` is `time`.
    async fn mark<'a>(
        &mut self,
        mut routes: Vec<&'a Route>,
        set: &str,
        condition: &str,
        time: Option<i64>,
    ) -> Result<Vec<&'a Route>> {
        if routes.is_empty() {
            return Ok(routes);
        }
        let dialect = self.dialect();
        let search =
            format!("WHERE id {} AND {condition} {}", dialect.listed(), dialect.skip_locked());
        let update = format!(
            "UPDATE hookstamp_endpoints SET {set} WHERE {} RETURNING id",
            dialect.found("hookstamp_endpoints", &search)
        );
        let ids: Vec<_> = routes.iter().map(|route| &route.id).collect();
        let values: Vec<_> = [json(&ids)?].into_iter().chain(time.map(integer)).collect();
        let marked = self.fetch(&update, &values, Row::text).await?;
        routes.retain(|route| marked.contains(&route.id));
        Ok(routes)
    }
}
