from flask import Flask
from hookstamp.flask import webhook
from ledger import USES_INBOX, WEBHOOK, WORKS_BESIDE, connect, die, open_inbox, work

app = Flask(__name__)
app.post("/die")(die)

if USES_INBOX:
    inbox = open_inbox(connect)
    app.post("/hooks")(webhook(WEBHOOK, inbox))
    app.post("/flood")(webhook(WEBHOOK, inbox, source="flood"))
    if WORKS_BESIDE:
        inbox.start()
else:
    app.post("/hooks")(webhook(WEBHOOK, work, database=connect, scope="ledger"))
