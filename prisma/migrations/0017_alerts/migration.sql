-- CreateTable
CREATE TABLE "Alert" (
    "sequence" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "record" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "AlertNote" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "record" TEXT NOT NULL
);
