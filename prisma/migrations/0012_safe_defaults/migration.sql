ALTER TABLE "AuditEntry" ADD COLUMN "key" TEXT;
CREATE UNIQUE INDEX "AuditEntry_key_key" ON "AuditEntry"("key");

ALTER TABLE "Run" ADD COLUMN "recordingError" TEXT;
ALTER TABLE "Run" ADD COLUMN "authorId" TEXT;
ALTER TABLE "Run" ADD COLUMN "warning" TEXT;
ALTER TABLE "Run" ADD COLUMN "rowBytes" INTEGER;

-- As server/store/erasable.ts writes them.
UPDATE "Run" SET "environment" = printf('%4096s', '') || "environment" WHERE "environment" <> '{}';
UPDATE "Stack" SET "record" = printf('%4096s', '') || "record";
UPDATE "Service" SET "record" = printf('%4096s', '') || "record";

-- A log takes whole blocks of the disk, and one more each for its folder and its index.
UPDATE "Run" SET
  "diskBytes" = iif("diskBytes" = 0, 0, (("diskBytes" + 4095) / 4096 + 2) * 4096),
  "rowBytes" = 600 + length("environment") + length("command");

-- These sessions were a cookie alone, which any port of the host could read.
DELETE FROM "Credential" WHERE "type" = 'cookie';
