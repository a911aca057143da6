-- From store format 2 to 3: the time and the help that went into a drill's task that was given up.

ALTER TABLE practice ADD COLUMN seconds INTEGER;
ALTER TABLE practice ADD COLUMN took_hint INTEGER NOT NULL DEFAULT 0;
ALTER TABLE practice ADD COLUMN saw_solution INTEGER NOT NULL DEFAULT 0;
