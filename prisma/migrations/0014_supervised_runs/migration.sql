-- AlterTable
ALTER TABLE "Run" ADD COLUMN "policy" TEXT;

-- CreateTable
CREATE TABLE "SupervisedRun" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "record" TEXT NOT NULL
);
