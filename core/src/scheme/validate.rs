//! Refuses descriptions that contradict themselves or would leave something unsigned.

use super::grammar::is_word;
use super::{Algorithm, Compiled, Grammar, HeaderSet, KeyFormat, Piece, Role, Rotation, Variant};

type Verdict = Result<(), &'static str>;

pub(super) fn validate(scheme: &Compiled) -> Verdict {
    let description = &scheme.description;
    require(is_word(&description.name), "`name` takes letters, digits, hyphens and underscores")?;
    require((200..300).contains(&description.success_status), "`success_status` must be 2xx")?;
    require((400..500).contains(&description.rejection_status), "`rejection_status` must be 4xx")?;
    for set in &scheme.header_sets {
        validate_headers(scheme, set)?;
    }
    validate_names(scheme)?;
    validate_key(scheme)?;
    validate_events(scheme)?;
    match description.variant {
        Some(Variant::Twilio) => require(
            description.signed_content == "{url}{body}" && !description.algorithm.is_public_key(),
            "the twilio variant signs {url}{body} with an HMAC",
        ),
        Some(Variant::Linear) => require(
            !scheme.template.has(&Piece::Timestamp),
            "the linear variant takes its timestamp from the body",
        ),
        Some(Variant::HubSpot) | None => Ok(()),
    }
}

fn validate_headers(scheme: &Compiled, set: &HeaderSet) -> Verdict {
    let in_query = scheme.description.signature_parameter.is_some();
    require(
        set.name(Role::Signature).is_some() != in_query,
        "give either `headers.signature` or `signature_parameter`",
    )?;
    require(
        !in_query
            || (scheme.description.signature_format == "{signature}"
                && scheme.description.rotation == Rotation::NewestOnly
                && !scheme.template.has(&Piece::Url)),
        "`signature_parameter` holds one bare {signature}, which cannot cover {url}",
    )?;
    require(
        set.name(Role::Id).is_some() == scheme.template.has(&Piece::Id),
        "`headers.id` and {id} in `signed_content` go together: an unsigned id proves nothing",
    )?;
    let sources = usize::from(set.name(Role::Timestamp).is_some())
        + usize::from(scheme.grammar.holds_timestamp());
    require(
        sources == usize::from(scheme.template.has(&Piece::Timestamp)),
        "{timestamp} in `signed_content` goes together with one of `headers.timestamp` and \
         {timestamp} in `signature_format`: an unsigned timestamp proves nothing",
    )
}

fn validate_names(scheme: &Compiled) -> Verdict {
    let description = &scheme.description;
    let mut names = (scheme.header_names.iter())
        .chain(description.constant_headers.iter().map(|(name, _)| name))
        .chain(&scheme.event_header_names)
        .chain(&description.form_field)
        .chain(&description.deprecated_header)
        .chain(&description.signature_parameter);
    require(
        names.all(|name| is_word(name)),
        "header and parameter names take letters, digits, hyphens and underscores",
    )?;
    for set in &scheme.header_sets {
        let constant =
            description.constant_headers.iter().map(|(name, _)| name.to_ascii_lowercase());
        let named = set.lower_case_names().chain(&scheme.event_header_names);
        let names: Vec<_> = named.cloned().chain(constant).collect();
        let is_repeated = (1..names.len()).any(|index| names[..index].contains(&names[index]));
        require(!is_repeated, "one header cannot have two roles")?;
    }
    let mut values = description.constant_headers.iter().flat_map(|(_, value)| value.bytes());
    require(
        values.all(|byte| matches!(byte, b' '..=b'~')),
        "the values of `constant_headers` must be printable ASCII",
    )
}

fn validate_key(scheme: &Compiled) -> Verdict {
    let description = &scheme.description;
    match description.key {
        KeyFormat::Hex | KeyFormat::Base64 => Ok(()),
        KeyFormat::Standard => require(
            description.algorithm == Algorithm::HmacSha256
                && description.signed_content == "{id}.{timestamp}.{body}"
                && matches!(scheme.grammar, Grammar::Tagged { .. }),
            "the key format `standard` is only for Standard Webhooks signatures: use `base64`",
        ),
        _ => require(
            !description.algorithm.is_public_key(),
            "a public-key algorithm needs `key` to be `hex` or `base64`",
        ),
    }
}

fn validate_events(scheme: &Compiled) -> Verdict {
    let description = &scheme.description;
    let mut fields = (description.key_fields.iter())
        .chain(&description.event_id_field)
        .chain(&description.event_type_field)
        .chain(&description.topic_field)
        .chain(&description.attempt_field);
    require(
        fields.all(|field| !field.names().is_empty()),
        "only `batch_field` can be the empty list, which stands for the whole body",
    )?;
    require(
        description.batch_field.is_none() || description.form_field.is_none(),
        "`batch_field` and `form_field` do not go together",
    )?;
    require(
        description.identical_events || description.delivery_id_headers.is_empty(),
        "`delivery_id_headers` needs `identical_events`: elsewhere it would only let a replay run",
    )?;
    let ways = [
        description.identical_events,
        !description.key_fields.is_empty(),
        description.attempt_field.is_some(),
    ];
    require(
        ways.into_iter().filter(|&is_given| is_given).count() < 2,
        "give only one of `identical_events`, `key_fields` and `attempt_field`",
    )?;
    require(
        description.retries.max_retry_after != Some(0),
        "`retries.max_retry_after` must be at least 1",
    )
}

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}
