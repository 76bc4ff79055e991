import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { LISTS, options } from "../shared/list.mjs";

function Item({ name }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id: name });
  const style = { transform: transform && `translate(${transform.x}px, ${transform.y}px)`, transition };
  return <li ref={setNodeRef} data-name={name} style={style} {...attributes} {...listeners}><span>{name}</span></li>;
}

function List() {
  const [names, setNames] = useState(LISTS[0]);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: options }));
  const move = ({ active, over }) => over && setNames(arrayMove(names, names.indexOf(active.id), names.indexOf(over.id)));
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={move}>
      <SortableContext items={names} strategy={verticalListSortingStrategy}>
        <ul>{names.map((name) => <Item key={name} name={name} />)}</ul>
      </SortableContext>
    </DndContext>
  );
}

createRoot(document.querySelector("main")).render(<List />);
