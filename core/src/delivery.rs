//! The proof that a request is authentic and fresh.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde_json::error::Category;

use crate::event::Unsigned;
use crate::{Error, Event, Result, Scheme, json};

/// A request that passed verification. It borrows the body and parses nothing until asked.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    pub(crate) scheme: &'a Scheme,
    pub(crate) id: Option<&'a str>,
    pub(crate) timestamp: Option<i64>,
    pub(crate) secret_index: usize,
    pub(crate) body: &'a [u8],
    pub(crate) unsigned: Unsigned<'a>,
}

impl<'a> Delivery<'a> {
    /// The provider's id for the event, from a signed header or the body. An id that the provider
    /// sends unsigned is never given.
    pub fn id(&self) -> Option<Cow<'a, str>> {
        self.event().id()
    }

    /// The id in the signed header, if the scheme has one. The body is not read.
    pub fn header_id(&self) -> Option<&'a str> {
        self.id
    }

    /// The unsigned headers that the event rests on, to keep for [`Scheme::event`].
    #[doc(hidden)]
    pub fn event_headers(&self) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        self.unsigned.pairs(self.scheme)
    }

    /// When the request was signed, in Unix seconds, if the scheme signs a time.
    pub fn timestamp(&self) -> Option<i64> {
        self.timestamp
    }

    /// The position of the secret that matched, which shows when a rotation is over.
    pub fn secret_index(&self) -> usize {
        self.secret_index
    }

    /// The body, exactly as signed.
    pub fn body(&self) -> &'a [u8] {
        self.body
    }

    /// The event's type, found without parsing the body: see [`Event::event_type`].
    pub fn event_type(&self) -> Option<Cow<'a, str>> {
        self.scheme.event_type(self.body)
    }

    /// The provider's full name for the event: see [`Event::topic`].
    pub fn topic(&self) -> Option<Cow<'a, str>> {
        self.event().topic()
    }

    /// The event, which also has the duplicate key and the items of a batch.
    pub fn event(&self) -> Event<'a> {
        Event::new(self.scheme, self.id, self.body, self.unsigned)
    }

    /// Parses the [payload](Event::payload) as JSON, after any byte order mark. `T` can borrow
    /// from a JSON body, but not from a form's field.
    ///
    /// ```
    /// # use hookstamp::{Message, Verifier};
    /// #[derive(serde::Deserialize)]
    /// struct Invoice<'a> {
    ///     id: &'a str,
    /// }
    ///
    /// # let verifier = Verifier::new(&hookstamp::generate_secret()?)?;
    /// # let (body, now) = (br#"{"id":"in_1"}"#, 1_790_140_891);
    /// # let headers = verifier.signer()?.sign_headers(&Message::new(body, now))?;
    /// let invoice: Invoice = verifier.verify(body, &headers, now)?.json()?;
    /// assert_eq!(invoice.id, "in_1");
    /// # Ok::<(), hookstamp::Error>(())
    /// ```
    pub fn json<T: Deserialize<'a>>(&self) -> Result<T> {
        let parsed = match self.event().payload() {
            Cow::Borrowed(body) => serde_json::from_slice(json::strip_bom(body)),
            Cow::Owned(field) => {
                let mut parser = serde_json::Deserializer::from_reader(json::strip_bom(&field));
                T::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value))
            }
        };
        parsed.map_err(|error| {
            // serde's own message can quote the body.
            let fault = match error.classify() {
                Category::Data => "a missing member or a value of another type",
                Category::Eof => "it ends early",
                Category::Syntax | Category::Io => "a syntax error",
            };
            let (line, column) = (error.line(), error.column());
            Error::invalid_payload(format_args!("{fault} at line {line}, column {column}"))
        })
    }
}

impl fmt::Debug for Delivery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery")
            .field("id", &self.id)
            .field("timestamp", &self.timestamp)
            .field("secret_index", &self.secret_index)
            .field("body_bytes", &self.body.len())
            .finish()
    }
}
