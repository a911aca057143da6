-- From store format 1 to 2: exams, and results that no attempt keeps.

-- At most one is unfinished. Until `started_at` is set, it is being set up.
CREATE TABLE exams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    seed INTEGER NOT NULL,
    minutes INTEGER NOT NULL,
    desk TEXT NOT NULL,
    current INTEGER NOT NULL,
    started_at INTEGER,
    marks TEXT
) STRICT;

CREATE TABLE exam_tasks (
    exam INTEGER NOT NULL REFERENCES exams ON DELETE CASCADE,
    number INTEGER NOT NULL,
    task TEXT NOT NULL,
    is_flagged INTEGER NOT NULL,
    PRIMARY KEY (exam, number)
) STRICT;

-- A task of an exam, or one of a drill that was given up.
CREATE TABLE practice (
    lab TEXT NOT NULL,
    seed INTEGER NOT NULL,
    earned INTEGER NOT NULL,
    possible INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
