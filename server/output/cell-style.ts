import type { IBufferCell } from "@xterm/headless";

/** The colours and attributes of a cell, or of what is printed next. */
export type CellStyle = Omit<IBufferCell, "getWidth" | "getChars" | "getCode">;

const FOREGROUND = 30;
const BACKGROUND = 40;

/** The parameters that select a style after a reset. Empty for the default. */
export function styleOf(cell: CellStyle): string {
  if (cell.isAttributeDefault()) return "";
  const parameters = [
    cell.isBold() && 1,
    cell.isDim() && 2,
    cell.isItalic() && 3,
    cell.isUnderline() && 4,
    cell.isBlink() && 5,
    cell.isInverse() && 7,
    cell.isInvisible() && 8,
    cell.isStrikethrough() && 9,
    cell.isOverline() && 53,
    !cell.isFgDefault() && colour(FOREGROUND, cell.getFgColor(), cell.isFgRGB()),
    backgroundOf(cell),
  ];
  return parameters.filter(Boolean).join(";");
}

export function backgroundOf(cell: CellStyle): string {
  return cell.isBgDefault() ? "" : colour(BACKGROUND, cell.getBgColor(), cell.isBgRGB());
}

function colour(base: number, value: number, isRgb: boolean): string {
  if (isRgb) return `${base + 8};2;${value >> 16};${(value >> 8) & 0xff};${value & 0xff}`;
  if (value >= 16) return `${base + 8};5;${value}`;
  return String(value < 8 ? base + value : base + 60 + value - 8);
}
