DROP TRIGGER "RunWords_add";
DROP TRIGGER "RunWords_remove";

-- DROP TABLE would first open the index, which fails if it is damaged. A virtual table has no pages of its own.
PRAGMA writable_schema = ON;
DELETE FROM sqlite_master WHERE name IN ('RunWords', 'RunWords_places');
PRAGMA writable_schema = RESET;

DROP TABLE IF EXISTS "RunWords_data";
DROP TABLE IF EXISTS "RunWords_idx";
DROP TABLE IF EXISTS "RunWords_docsize";
DROP TABLE IF EXISTS "RunWords_config";
