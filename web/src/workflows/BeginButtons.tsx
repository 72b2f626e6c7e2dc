import { Plus, Upload } from "lucide-react";
import { useState } from "react";
import { useCan } from "../api";
import { Button } from "../ui";
import { ImportDialog } from "./ImportDialog";
import { NewDialog } from "./NewDialog";

export function BeginButtons() {
  const [dialog, setDialog] = useState<"new" | "import">();
  if (!useCan("editor")) return null;
  return (
    <>
      <Button icon={Upload} onClick={() => setDialog("import")}>
        Import
      </Button>
      <Button icon={Plus} variant="primary" onClick={() => setDialog("new")}>
        New workflow
      </Button>
      {dialog === "new" && <NewDialog onClose={() => setDialog(undefined)} />}
      {dialog === "import" && <ImportDialog onClose={() => setDialog(undefined)} />}
    </>
  );
}
