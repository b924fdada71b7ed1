import { useQuery } from "@tanstack/react-query";
import { ImageOff, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ImageData, StoredImage } from "@/server/plugins/agents/schemas";
import { useClient } from "../api/provider";
import { PlainButton } from "../ui/button";
import { Dialog } from "../ui/dialog";

const FRAME = "size-16 overflow-hidden rounded-lg border border-line-strong bg-canvas";

interface ThumbnailProps {
  image: ImageData;
  name: string;
  onRemove?: () => void;
}

/** A click shows it whole. */
export function Thumbnail({ image, name, onRemove }: ThumbnailProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const source = `data:${image.mime_type};base64,${image.data}`;
  return (
    <div className="relative">
      <PlainButton
        aria-label={`Show ${name}`}
        onClick={() => setOpen(true)}
        className={`block cursor-zoom-in ${FRAME}`}
      >
        <img src={source} alt={name} className="size-full object-cover" />
      </PlainButton>
      {onRemove && (
        <PlainButton
          aria-label={`Remove ${name}`}
          onClick={onRemove}
          className="absolute -top-1.5 -right-1.5 grid size-6 cursor-pointer place-items-center rounded-full border border-line-strong bg-raised hover:bg-hover"
        >
          <X className="size-3" />
        </PlainButton>
      )}
      {isOpen && (
        <Dialog title="Image" onClose={() => setOpen(false)}>
          <img src={source} alt={name} className="mx-auto p-4" />
        </Dialog>
      )}
    </div>
  );
}

/** Those of a message that the server has. */
export function StoredThumbnails({
  chatId,
  images = [],
}: {
  chatId: string;
  images?: StoredImage[];
}): ReactNode {
  return (
    <div className="mt-1.5 flex flex-wrap gap-2 empty:hidden">
      {images.map(({ image_id }, at) => (
        <StoredThumbnail key={image_id} chatId={chatId} imageId={image_id} name={`image ${at + 1}`} />
      ))}
    </div>
  );
}

function StoredThumbnail({
  chatId,
  imageId,
  name,
}: {
  chatId: string;
  imageId: string;
  name: string;
}): ReactNode {
  const request = { chat_id: chatId, image_id: imageId };
  const { data, error } = useQuery(
    useClient().tools.agent_get_image.queryOptions(request, { staleTime: "static" }),
  );
  if (data) return <Thumbnail image={data} name={name} />;
  return (
    <div title={error?.message} className={`grid place-items-center text-muted ${FRAME}`}>
      {error && <ImageOff role="img" aria-label={`${name} could not be loaded`} className="size-4" />}
    </div>
  );
}
