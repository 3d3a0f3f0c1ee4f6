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
