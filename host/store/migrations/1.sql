-- Times are milliseconds since 1970. Addresses that are looked up are in lower case.

-- The plugins' key-value stores.
CREATE TABLE entries (
    owner TEXT NOT NULL,
    key   TEXT NOT NULL,
    value BLOB NOT NULL,
    about TEXT,
    PRIMARY KEY (owner, key)
);
CREATE INDEX entries_about ON entries (about) WHERE about IS NOT NULL;

-- What each store holds in all, so that checking its quota costs the same at any size.
CREATE TABLE usage (
    owner TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
);
CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO usage VALUES (new.owner, length(new.key) + length(new.value))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    UPDATE usage SET bytes = bytes - length(old.key) - length(old.value) WHERE owner = old.owner;
END;

CREATE TABLE grants (
    plugin     TEXT PRIMARY KEY,
    rights     TEXT NOT NULL, -- A JSON array.
    mailboxes  TEXT,          -- A JSON array, or NULL for every account.
    granted_at INTEGER NOT NULL
);

CREATE TABLE refused_logins (
    login    TEXT PRIMARY KEY, -- A hash of server and user, and 16 bits of one of the secret.
    refusals INTEGER NOT NULL,
    last_at  INTEGER NOT NULL
);

CREATE TABLE outbox (
    id           TEXT PRIMARY KEY,
    mailbox      TEXT NOT NULL,    -- Provider, host and user.
    account      TEXT NOT NULL,    -- The account's name when the mail was asked for.
    content_hash TEXT NOT NULL,
    status       TEXT NOT NULL,
    attempt      TEXT,             -- Names the lock file of whoever is sending it, or doing what follows.
    counted_at   INTEGER,          -- When it left, if it counts towards the hourly limit.
    created_at   INTEGER NOT NULL,
    updated_at   INTEGER NOT NULL,
    state        TEXT NOT NULL,    -- JSON: the rest of how the send stands.
    details      TEXT              -- JSON: recipients, subject and what follows. NULL once forgotten.
);
CREATE INDEX outbox_content ON outbox (content_hash);
CREATE INDEX outbox_attempt ON outbox (attempt) WHERE attempt IS NOT NULL;
CREATE INDEX outbox_counted ON outbox (counted_at) WHERE counted_at IS NOT NULL;

-- The message as it leaves, but for its Date header.
CREATE TABLE outbox_mail (
    item TEXT PRIMARY KEY REFERENCES outbox,
    raw  BLOB NOT NULL
);

-- Hashes of idempotency keys and of plugins' `once` keys. They outlive forgetting.
CREATE TABLE outbox_keys (
    key  TEXT PRIMARY KEY,
    item TEXT NOT NULL REFERENCES outbox
) WITHOUT ROWID;

CREATE TABLE outbox_people (
    address TEXT NOT NULL,
    item    TEXT NOT NULL REFERENCES outbox,
    PRIMARY KEY (address, item)
) WITHOUT ROWID;
CREATE INDEX outbox_people_item ON outbox_people (item);

-- Who did what. It holds no address and no mail text, so forgetting leaves it whole.
CREATE TABLE audit (
    item  TEXT NOT NULL REFERENCES outbox,
    at    INTEGER NOT NULL,
    actor TEXT NOT NULL,
    event TEXT NOT NULL
);
CREATE INDEX audit_item ON audit (item);
