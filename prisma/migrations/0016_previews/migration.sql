-- CreateTable
CREATE TABLE "Preview" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "record" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "PreviewPort" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "port" INTEGER NOT NULL
);
