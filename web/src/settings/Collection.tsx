import { Pencil, Plus, Trash2, type LucideIcon } from "lucide-react";
import { useState, type ComponentType, type ReactNode } from "react";
import { useAction } from "../api";
import { ActionDialog, Button, Empty, Loaded, Menu, Table, type Column } from "../ui";

export interface EditorProps<Item> {
  /** Left out for a new one. */
  item?: Item;
  others: Item[];
  onClose: () => void;
}

interface CollectionProps<Item> {
  noun: string;
  icon: LucideIcon;
  intro: ReactNode;
  query: { data: Item[] | undefined; error: Error | null; refetch: () => unknown };
  columns: Column<Item>[];
  Editor: ComponentType<EditorProps<Item>>;
  /** Its items are made and removed, never changed. */
  fixed?: boolean;
  removal: { verb: string; consequence: string; run: (item: Item) => Promise<unknown> };
}

/** A table of named things that an admin adds, changes and removes. */
export function Collection<Item extends { name: string; id?: string }>(props: CollectionProps<Item>) {
  const { noun, icon, intro, query, columns, Editor, fixed, removal } = props;
  const [editing, setEditing] = useState<{ item?: Item; others: Item[] }>();
  const [removing, setRemoving] = useState<Item>();
  const remove = useAction(
    async () => {
      if (removing) await removal.run(removing);
      await query.refetch();
    },
    { inline: true, onSuccess: () => setRemoving(undefined) },
  );
  const edit = (item?: Item) => setEditing({ item, others: query.data ?? [] });
  function askToRemove(item: Item) {
    remove.reset();
    setRemoving(item);
  }
  const actions: Column<Item> = {
    title: "Actions",
    kind: "actions",
    cell: (item) => (
      <Menu
        label={`Actions for ${item.name}`}
        items={[
          !fixed && { label: "Edit", icon: Pencil, onSelect: () => edit(item) },
          { label: removal.verb, icon: Trash2, danger: true, onSelect: () => askToRemove(item) },
        ]}
      />
    ),
  };
  return (
    <>
      <div className="row">
        <p className="grow muted">{intro}</p>
        <Button variant="primary" icon={Plus} disabled={!query.data} onClick={() => edit()}>
          Add {noun}
        </Button>
      </div>
      <Loaded query={query}>
        {(items) =>
          items.length > 0 ? (
            <Table rows={items} rowKey={(item) => item.id ?? item.name} columns={[...columns, actions]} />
          ) : (
            <Empty icon={icon} title={`No ${noun}s yet`} />
          )
        }
      </Loaded>
      {editing && <Editor {...editing} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ActionDialog
          title={`${removal.verb} ${removing.name}?`}
          submit={removal.verb}
          danger
          action={remove}
          onClose={() => setRemoving(undefined)}
        >
          <p>{removal.consequence}</p>
        </ActionDialog>
      )}
    </>
  );
}

/** Says so if adding under this name would replace something. */
export function nameTaken<Item extends { name: string }>({ item, others }: EditorProps<Item>, name: string) {
  return !item && others.some((other) => other.name === name) ? "This name is taken." : undefined;
}
