-- Class format 1. A later format adds a migration, and never edits this file.

-- `class`: its secrets, labs and messages. `learner/N`: one learner, and what they are doing now.
-- `result/N/LAB`: what they did in one lab. All are JSON.
CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
