-- From store format 3 to 4: saved work. A site's phase may now also be "suspended".

CREATE TABLE work (
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    step TEXT NOT NULL,
    has_changes INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (attempt, step)
) STRICT;
