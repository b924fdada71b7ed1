import { Camera, Crop, Download, type LucideIcon, Pointer, SquareDashedMousePointer } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Bounds, ComponentInfo } from "@/server/plugins/inspector/schemas";
import { useClient } from "../../api/provider";
import { type Command, useCommands } from "../../shell/commands";
import { Button } from "../../ui/button";
import { FormWarning, Input } from "../../ui/field";
import { IconButton } from "../../ui/icon-button";
import { ComponentLabel } from "../components/label";
import type { Components } from "../components/use-components";
import { downloadScreenshot } from "../download";
import { usePlace } from "../place";
import type { LiveFrame } from "../use-live-page";
import { has } from "../use-pages";
import { AddressBar } from "./address-bar";
import { PageDialogPanel } from "./page-dialog";
import { type Mode, Surface } from "./surface";
import { ViewportMenu } from "./viewport-menu";

const MODES: { mode: Mode; label: string; icon: LucideIcon; key: string }[] = [
  { mode: "pick", label: "Pick a component", icon: SquareDashedMousePointer, key: "p" },
  { mode: "use", label: "Use the page", icon: Pointer, key: "u" },
  { mode: "crop", label: "Crop", icon: Crop, key: "c" },
];

const HINTS: Record<Mode, string> = {
  pick: "Click to pick a component.",
  use: "Clicks and keys go to the program.",
  crop: "Drag to choose an area.",
};

interface PicturePaneProps {
  pageId: string;
  frame: LiveFrame;
  /** Why the picture has stopped. */
  trouble?: Error;
  components: Components;
  hovered?: ComponentInfo;
  onHover: (component: ComponentInfo | undefined) => void;
}

export function PicturePane({ trouble, ...shared }: PicturePaneProps): ReactNode {
  const { pageId: page_id, frame, components, onHover } = shared;
  const { rpc } = useClient();
  const { set } = usePlace();
  const [mode, setMode] = useState<Mode>("pick");
  const [drawn, setDrawn] = useState<Bounds>();

  // Until an area is drawn or typed, it is the selected component, wherever that has been scrolled to.
  const subject = !drawn && components.selected?.visible ? components.selected : undefined;
  const whole = { x: frame.x, y: frame.y, width: Math.round(frame.width), height: Math.round(frame.height) };
  const crop = mode === "crop" ? (drawn ?? subject?.bounds ?? whole) : undefined;
  const downloadCrop = (area: Bounds): void =>
    downloadScreenshot(
      subject
        ? rpc.screenshot_capture.query({ page_id, component_id: subject.id })
        : rpc.screenshot_crop.query({ page_id, ...area, coordinate_space: "screen" }),
      "crop",
    );

  const enter = (next: Mode): void => {
    setMode(next);
    setDrawn(undefined);
    onHover(undefined);
  };
  const download = (): void =>
    downloadScreenshot(rpc.screenshot_capture.query({ page_id, target: "all_frames" }), "page");
  useCommands([
    ...MODES.map(({ mode: next, ...rest }): Command => ({
      id: `inspector.${next}`,
      group: "Actions",
      ...rest,
      run: () => enter(next),
    })),
    {
      id: "inspector.download",
      group: "Actions",
      label: "Download a screenshot",
      icon: Camera,
      run: download,
    },
  ]);

  return (
    <section aria-label="Page" className="flex h-full flex-col">
      <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b px-1.5 py-1">
        {has(frame.page, "navigate") ? (
          <AddressBar page={frame.page} />
        ) : (
          <span className="min-w-0 grow truncate px-1.5 text-xs text-muted max-md:hidden">{HINTS[mode]}</span>
        )}
        <div className="flex items-center gap-0.5 max-md:grow">
          {MODES.map(({ mode: option, key, ...rest }) => (
            <IconButton
              key={option}
              {...rest}
              shortcut={key.toUpperCase()}
              aria-pressed={mode === option}
              onClick={() => enter(option)}
            />
          ))}
          <span className="mx-1 h-4 w-px bg-line max-md:mr-auto max-md:opacity-0" />
          <ViewportMenu frame={frame} />
          <IconButton icon={Camera} label="Download a screenshot" onClick={download} />
        </div>
      </div>
      {trouble && (
        <div role="alert" className="bg-frame px-3 pt-3">
          <FormWarning>{`The picture has stopped. ${trouble.message}`}</FormWarning>
        </div>
      )}
      <div className="relative flex min-h-0 grow flex-col">
        <Surface {...shared} mode={mode} crop={crop} onCrop={setDrawn} />
        {frame.dialog && (
          <PageDialogPanel key={frame.dialog.sequence} pageId={page_id} dialog={frame.dialog} />
        )}
      </div>
      {crop && (
        <CropBar
          area={crop}
          onChange={setDrawn}
          onDownload={() => downloadCrop(crop)}
          onClose={() => enter("pick")}
        />
      )}
      {!crop && components.selected && (
        <div className="flex items-center gap-2 border-t py-1.5 pr-1.5 pl-3 md:hidden">
          <ComponentLabel component={components.selected} />
          <Button onClick={() => set({ tab: "properties" })}>Properties</Button>
        </div>
      )}
    </section>
  );
}

interface CropBarProps {
  area: Bounds;
  onChange: (area: Bounds) => void;
  onDownload: () => void;
  onClose: () => void;
}

function CropBar({ area, onChange, onDownload, onClose }: CropBarProps): ReactNode {
  return (
    <form
      aria-label="Crop"
      onSubmit={(event) => {
        event.preventDefault();
        onDownload();
      }}
      className="flex flex-wrap items-center gap-2 border-t px-3 py-1.5"
    >
      {(["x", "y", "width", "height"] as const).map((side) => (
        <label key={side} className="flex items-center gap-1 text-xs text-muted">
          <span aria-hidden>{side.charAt(0).toUpperCase()}</span>
          <Input
            type="number"
            aria-label={side}
            min={side === "width" || side === "height" ? 1 : undefined}
            value={area[side]}
            onChange={(event) => onChange({ ...area, [side]: event.target.valueAsNumber || 0 })}
            className="w-16! text-ink tabular-nums"
          />
        </label>
      ))}
      <div className="ml-auto flex gap-1.5">
        <Button variant="ghost" onClick={onClose}>
          Done
        </Button>
        <Button type="submit" variant="primary" icon={Download}>
          Download
        </Button>
      </div>
    </form>
  );
}
