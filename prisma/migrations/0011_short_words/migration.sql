-- A word of one or two letters is looked up by the trigrams that begin with it. The text ends in two line breaks, so
-- that its last letters begin trigrams too.
CREATE VIRTUAL TABLE "RunWords_places" USING fts5vocab('RunWords', 'instance');

INSERT INTO "RunWords" ("RunWords") VALUES ('delete-all');

INSERT INTO "RunWords" (rowid, "text")
SELECT "sequence", concat_ws(char(10), "id", "name", "directory", "starterName", iif(length("command") > 2000, '   ', "command")) || char(10, 10)
FROM "Run";

DROP TRIGGER "RunWords_add";

-- In batches, because a write to the index would add a tenth to every launch.
CREATE TRIGGER "RunWords_add" AFTER INSERT ON "Run"
WHEN new."sequence" > 500 + (SELECT ifnull(max("id"), 0) FROM "RunWords_docsize")
BEGIN
  INSERT INTO "RunWords" (rowid, "text")
  SELECT "sequence", concat_ws(char(10), "id", "name", "directory", "starterName", iif(length("command") > 2000, '   ', "command")) || char(10, 10)
  FROM "Run" WHERE "sequence" > (SELECT ifnull(max("id"), 0) FROM "RunWords_docsize");
END;
