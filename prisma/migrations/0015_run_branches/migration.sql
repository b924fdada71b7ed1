-- AlterTable
ALTER TABLE "Run" ADD COLUMN "branch" TEXT;
ALTER TABLE "Run" ADD COLUMN "projectName" TEXT;
