-- A mirror can always be made again, so it has no migrations: a change here needs a new FORMAT.
-- Times are milliseconds since 1970.

CREATE TABLE about (
    mailbox     TEXT NOT NULL,
    days        INTEGER,                    -- How far back it goes. NULL is all the way.
    numeric_ids INTEGER NOT NULL DEFAULT 0,
    is_scattered INTEGER NOT NULL DEFAULT 0, -- Whether the index is to be joined into one piece.
    outlined_at INTEGER,                    -- When the folders were last asked for.
    warning     TEXT,                       -- What the provider says that a search of everything leaves out.
    trouble     TEXT,                       -- Why the last try to follow failed.
    extractors  TEXT,                       -- The fingerprint of those that the attachments were last sorted by.
    rebuilt     TEXT                        -- What was wrong with the file before this one.
);

CREATE TABLE scopes (
    scope      INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL UNIQUE,
    rank       INTEGER NOT NULL,
    step       INTEGER NOT NULL DEFAULT 0, -- Counts batches, so that two processes cannot both store the next one.
    round      INTEGER NOT NULL DEFAULT 0, -- Counts new starts. What the present one does not name is dropped.
    is_listing INTEGER NOT NULL DEFAULT 0, -- Whether that start is still going on.
    state      TEXT,
    checked_at INTEGER,                    -- When the last complete check began.
    is_filled  INTEGER NOT NULL DEFAULT 0, -- Whether it has ever been whole.
    trouble    TEXT
);

-- Apart from its scope, since it may be large and the scope's row is written at every check.
CREATE TABLE cursors (
    scope  INTEGER PRIMARY KEY,
    cursor BLOB NOT NULL
);

CREATE TABLE folders (
    folder  INTEGER PRIMARY KEY AUTOINCREMENT,
    key     TEXT NOT NULL UNIQUE,
    rank    INTEGER,  -- NULL for one that a mail names and the last outline did not.
    name    TEXT NOT NULL DEFAULT '',
    role    TEXT,
    aliases TEXT NOT NULL DEFAULT '[]',
    scope   INTEGER
);

-- Mail that the provider has named, and that is yet to be fetched. News goes first.
CREATE TABLE waiting (
    ticket  INTEGER PRIMARY KEY AUTOINCREMENT,
    id      TEXT NOT NULL UNIQUE,
    scope   INTEGER NOT NULL,
    round   INTEGER NOT NULL,
    news_after INTEGER, -- It wakes workflows if it arrived after this. NULL in a first filling.
    standing TEXT NOT NULL, -- JSON: what the entry said, which is what later changes are told against.
    failure TEXT
);
CREATE INDEX waiting_scope ON waiting (scope, ticket) WHERE failure IS NULL;
CREATE INDEX waiting_news ON waiting (scope, ticket) WHERE failure IS NULL AND news_after IS NOT NULL;
CREATE INDEX waiting_failed ON waiting (scope) WHERE failure IS NOT NULL;

-- `mail` is the second of arrival, shifted, and a serial number. So every table gives the newest first by itself.
CREATE TABLE mails (
    mail    INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    scope   INTEGER NOT NULL,
    round   INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    marks   INTEGER NOT NULL,
    folder  INTEGER,
    thread  INTEGER NOT NULL
);
CREATE INDEX mails_thread ON mails (thread);
CREATE INDEX mails_scope ON mails (scope, round);

CREATE TABLE filed (
    mail      INTEGER NOT NULL,
    folder    INTEGER NOT NULL,
    is_unread INTEGER NOT NULL,
    PRIMARY KEY (mail, folder)
) WITHOUT ROWID;
CREATE INDEX filed_folder ON filed (folder, mail);
CREATE INDEX filed_unread ON filed (folder, mail) WHERE is_unread;

-- What filters compare, folded, and what lists show. Addresses have a line break before and after each.
CREATE TABLE heads (
    mail           INTEGER PRIMARY KEY,
    subject        TEXT NOT NULL,
    sender         TEXT NOT NULL,
    recipients     TEXT NOT NULL,
    files          TEXT NOT NULL,
    from_addresses TEXT NOT NULL,
    to_addresses   TEXT NOT NULL,
    list           TEXT NOT NULL, -- Its List-Id, or nothing.
    links          TEXT NOT NULL, -- JSON: its Message-ID and those that it follows.
    gist           TEXT NOT NULL  -- JSON.
);

-- Both compressed.
CREATE TABLE bodies (
    mail    INTEGER PRIMARY KEY,
    wording BLOB NOT NULL, -- The text that a person sees, and the attachments' names.
    content BLOB NOT NULL  -- The headers and the text parts, as they came.
);

-- For each mail that has attachments.
CREATE TABLE attached (
    mail    INTEGER PRIMARY KEY,
    state   TEXT NOT NULL DEFAULT 'waiting', -- Or 'read', 'unreadable' (at least in part) or 'unfetched'.
    kinds   TEXT NOT NULL DEFAULT '[]',      -- JSON: the name and type of each file, those inside others too.
    readers TEXT,                            -- The fingerprint of the extractors that had a say in them.
    texts   BLOB                             -- Compressed: each text with its attachment's name.
);
CREATE INDEX attached_state ON attached (state, mail) WHERE state != 'read';

-- Everyone whom a person's mail is from or to, once for each name. `loose` is what a search for people looks in.
CREATE TABLE people (
    person  INTEGER PRIMARY KEY,
    address TEXT NOT NULL,
    name    TEXT NOT NULL,
    loose   TEXT NOT NULL,
    UNIQUE (address, name)
);
CREATE TABLE named (
    mail      INTEGER NOT NULL,
    person    INTEGER NOT NULL,
    is_sender INTEGER NOT NULL,
    PRIMARY KEY (mail, person, is_sender)
) WITHOUT ROWID;
CREATE INDEX named_person ON named (person);

-- Hashes of Message-IDs. Threads are only ever joined, so one may hold more than belongs together by now.
CREATE TABLE links (
    link   INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL
);
CREATE INDEX links_thread ON links (thread);

-- The words come folded and with spaces between them.
CREATE VIRTUAL TABLE search USING fts5 (
    subject, sender, recipients, files, body, quoted, attached,
    content = '', contentless_delete = 1, tokenize = 'ascii'
);
INSERT INTO search (search, rank) VALUES ('automerge', 8), ('usermerge', 2), ('hashsize', 8388608);

-- Parts of words are looked up among the words, which are far fewer than the mails that hold them.
CREATE TABLE words (
    number INTEGER PRIMARY KEY,
    word   TEXT NOT NULL UNIQUE
);
CREATE VIRTUAL TABLE word_parts USING fts5 (
    word, content = 'words', content_rowid = 'number', tokenize = 'trigram case_sensitive 1', columnsize = 0
);

-- New inbox mail, and how far each workflow has been told of it.
CREATE TABLE arrivals (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id     TEXT NOT NULL
);
CREATE TABLE woken (
    workflow TEXT PRIMARY KEY,
    number   INTEGER NOT NULL
);
