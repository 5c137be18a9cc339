//! Schemes, by name or by description.

use hookstamp::Scheme;
use hookstamp_js_export::export;

#[export]
pub fn scheme_names() -> Vec<String> {
    Scheme::names().map(str::to_owned).collect()
}

/// The description as JSON.
#[cfg(feature = "full")]
#[export]
pub fn describe_scheme(name: String) -> crate::error::Result<String> {
    Ok(Scheme::named(&name)?.to_json())
}

pub(crate) fn parse(name_or_description: &str) -> hookstamp::Result<Scheme> {
    let json = name_or_description.trim_start_matches('\u{feff}').trim_start();
    if json.starts_with('{') { Scheme::from_json(json) } else { Scheme::named(name_or_description) }
}
