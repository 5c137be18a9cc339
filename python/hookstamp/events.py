# Generated from core/src/samples/events.json by `make events`. Do not edit.
"""The events of Bona Fide and EndorsedSign, as types that narrow on the event type."""

from typing import Any, Literal, NotRequired, TypedDict


class BonaFideRecipient(TypedDict):
    id: str
    role: str
    status: str


class BonaFideEnvelope(TypedDict):
    id: str
    status: str
    seal: str
    recipients: list[BonaFideRecipient]
    metadata: dict[str, Any]
    externalId: NotRequired[str | None]


class BonaFideValues(TypedDict):
    variables: dict[str, Any]
    recipients: dict[str, Any]


class EnvelopeCreatedData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeCreated(TypedDict):
    """An envelope was created."""

    type: Literal["envelope.created"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeCreatedData


class EnvelopeReadyData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeReady(TypedDict):
    """The documents are rendered and can go to the recipients."""

    type: Literal["envelope.ready"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeReadyData


class RecipientSentData(TypedDict):
    envelope: BonaFideEnvelope


class RecipientSent(TypedDict):
    """It is now a recipient's turn."""

    type: Literal["recipient.sent"]
    id: str
    createdAt: str
    testMode: bool
    data: RecipientSentData


class RecipientViewedData(TypedDict):
    envelope: BonaFideEnvelope


class RecipientViewed(TypedDict):
    """A recipient opened the signing page for the first time."""

    type: Literal["recipient.viewed"]
    id: str
    createdAt: str
    testMode: bool
    data: RecipientViewedData


class RecipientSignedData(TypedDict):
    envelope: BonaFideEnvelope


class RecipientSigned(TypedDict):
    """A recipient submitted, or was countersigned automatically."""

    type: Literal["recipient.signed"]
    id: str
    createdAt: str
    testMode: bool
    data: RecipientSignedData


class RecipientDeclinedData(TypedDict):
    envelope: BonaFideEnvelope


class RecipientDeclined(TypedDict):
    """A recipient declined."""

    type: Literal["recipient.declined"]
    id: str
    createdAt: str
    testMode: bool
    data: RecipientDeclinedData


class EnvelopeCompletedData(TypedDict):
    envelope: BonaFideEnvelope
    values: BonaFideValues


class EnvelopeCompleted(TypedDict):
    """Every recipient has finished."""

    type: Literal["envelope.completed"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeCompletedData


class EnvelopeSealedData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeSealed(TypedDict):
    """The sealed PDF can be downloaded."""

    type: Literal["envelope.sealed"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeSealedData


class EnvelopeDeclinedData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeDeclined(TypedDict):
    """The envelope ended because a recipient declined."""

    type: Literal["envelope.declined"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeDeclinedData


class EnvelopeVoidedData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeVoided(TypedDict):
    """The envelope was voided."""

    type: Literal["envelope.voided"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeVoidedData


class EnvelopeExpiredData(TypedDict):
    envelope: BonaFideEnvelope


class EnvelopeExpired(TypedDict):
    """The envelope expired before it was complete."""

    type: Literal["envelope.expired"]
    id: str
    createdAt: str
    testMode: bool
    data: EnvelopeExpiredData


class SigningLinkUsedData(TypedDict):
    envelope: BonaFideEnvelope


class SigningLinkUsed(TypedDict):
    """A visitor started an envelope from a standing signing link."""

    type: Literal["signing_link.used"]
    id: str
    createdAt: str
    testMode: bool
    data: SigningLinkUsedData


class WebhookTest(TypedDict):
    """The ping of an endpoint test."""

    type: Literal["webhook.test"]
    id: str
    createdAt: str
    testMode: bool
    data: dict[str, Any]


class AcceptanceCreated(TypedDict):
    """Reserved: Bona Fide does not send it yet."""

    type: Literal["acceptance.created"]
    id: str
    createdAt: str
    testMode: bool
    data: dict[str, Any]


class UnknownBonaFideEvent(TypedDict):
    """Stands for the types that the vendor adds later, so that code keeps a default branch."""

    type: Literal["<unknown>"]
    id: str
    createdAt: str
    testMode: bool
    data: dict[str, Any]


BonaFideEvent = (
    EnvelopeCreated
    | EnvelopeReady
    | RecipientSent
    | RecipientViewed
    | RecipientSigned
    | RecipientDeclined
    | EnvelopeCompleted
    | EnvelopeSealed
    | EnvelopeDeclined
    | EnvelopeVoided
    | EnvelopeExpired
    | SigningLinkUsed
    | WebhookTest
    | AcceptanceCreated
    | UnknownBonaFideEvent
)


class DocumentCreatedData(TypedDict):
    documentId: str
    customerId: str
    externalDocumentId: str


class DocumentCreated(TypedDict):
    """A document was uploaded through the API."""

    event: Literal["document.created"]
    tenantId: str
    timestamp: str | int
    data: DocumentCreatedData


class DocumentSentData(TypedDict):
    documentId: NotRequired[str | None]
    customerId: NotRequired[str | None]
    channel: NotRequired[str | None]


class DocumentSent(TypedDict):
    """The first recipient was sent a signing link."""

    event: Literal["document.sent"]
    tenantId: str
    timestamp: str | int
    data: DocumentSentData


class DocumentViewedData(TypedDict):
    documentId: str
    signerEmail: str
    viewAt: NotRequired[str | None]
    viewedAt: NotRequired[str | None]


class DocumentViewed(TypedDict):
    """A signer opened the signing link."""

    event: Literal["document.viewed"]
    tenantId: str
    timestamp: str | int
    data: DocumentViewedData


class DocumentSignedData(TypedDict):
    documentId: str
    signerEmail: str
    signedAt: str


class DocumentSigned(TypedDict):
    """One signer finished."""

    event: Literal["document.signed"]
    tenantId: str
    timestamp: str | int
    data: DocumentSignedData


class DocumentCompletedData(TypedDict):
    documentId: str
    completedAt: str
    downloadUrl: str


class DocumentCompleted(TypedDict):
    """Every party has signed."""

    event: Literal["document.completed"]
    tenantId: str
    timestamp: str | int
    data: DocumentCompletedData


class DocumentDeclinedData(TypedDict):
    documentId: str
    signerEmail: NotRequired[str | None]
    reason: NotRequired[str | None]


class DocumentDeclined(TypedDict):
    """A signer declined."""

    event: Literal["document.declined"]
    tenantId: str
    timestamp: str | int
    data: DocumentDeclinedData


class DocumentExpiredData(TypedDict):
    documentId: str
    expiredAt: NotRequired[str | None]


class DocumentExpired(TypedDict):
    """The document expired unsigned."""

    event: Literal["document.expired"]
    tenantId: str
    timestamp: str | int
    data: DocumentExpiredData


class SigningStartedData(TypedDict):
    documentId: str
    sessionId: str
    signerEmail: str


class SigningStarted(TypedDict):
    """A signing session's token was redeemed."""

    event: Literal["signing.started"]
    tenantId: str
    timestamp: str | int
    data: SigningStartedData


class SigningCompletedData(TypedDict):
    documentId: str
    sessionId: str
    outcome: str


class SigningCompleted(TypedDict):
    """A signing session ended, signed or declined."""

    event: Literal["signing.completed"]
    tenantId: str
    timestamp: str | int
    data: SigningCompletedData


class CustomerCreatedData(TypedDict):
    customerId: str
    externalCustomerId: str


class CustomerCreated(TypedDict):
    """A customer was created."""

    event: Literal["customer.created"]
    tenantId: str
    timestamp: str | int
    data: CustomerCreatedData


class CustomerUpdatedData(TypedDict):
    customerId: str
    externalCustomerId: str


class CustomerUpdated(TypedDict):
    """A customer was updated."""

    event: Literal["customer.updated"]
    tenantId: str
    timestamp: str | int
    data: CustomerUpdatedData


class CustomerDeletedData(TypedDict):
    customerId: str
    externalCustomerId: str


class CustomerDeleted(TypedDict):
    """A customer was deleted."""

    event: Literal["customer.deleted"]
    tenantId: str
    timestamp: str | int
    data: CustomerDeletedData


class TemplateCreatedData(TypedDict):
    templateId: NotRequired[str | None]
    name: NotRequired[str | None]


class TemplateCreated(TypedDict):
    """A template was created."""

    event: Literal["template.created"]
    tenantId: str
    timestamp: str | int
    data: TemplateCreatedData


class TemplateUpdatedData(TypedDict):
    templateId: NotRequired[str | None]
    name: NotRequired[str | None]


class TemplateUpdated(TypedDict):
    """A template was updated."""

    event: Literal["template.updated"]
    tenantId: str
    timestamp: str | int
    data: TemplateUpdatedData


class UnknownEndorsedSignEvent(TypedDict):
    """Stands for the types that the vendor adds later, so that code keeps a default branch."""

    event: Literal["<unknown>"]
    tenantId: str
    timestamp: str | int
    data: dict[str, Any]


EndorsedSignEvent = (
    DocumentCreated
    | DocumentSent
    | DocumentViewed
    | DocumentSigned
    | DocumentCompleted
    | DocumentDeclined
    | DocumentExpired
    | SigningStarted
    | SigningCompleted
    | CustomerCreated
    | CustomerUpdated
    | CustomerDeleted
    | TemplateCreated
    | TemplateUpdated
    | UnknownEndorsedSignEvent
)
