-- Enrolment format 1. A later format adds a migration, and never edits this file.

-- The class that was joined, its last bulletin, and what has been shown. All are JSON.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- The latest report on each subject. A new one replaces it, under a higher sequence number.
CREATE TABLE outbox (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL UNIQUE,
    report TEXT NOT NULL,
    is_delivered INTEGER NOT NULL DEFAULT 0
) STRICT;
