package sdk

import "sync"

// A Memory is a vector that each client keeps between rounds, or one for each of its components.
// It starts at zero, and takes room only for the clients and components that are touched.
type Memory struct {
	mutex sync.Mutex
	pages map[memorySlot]*memoryPage
	// last is the page at lastAt, which the next machine is likely to need too.
	last   *memoryPage
	lastAt memorySlot
}

// A memoryPage has the slots whose indexes differ in their last bits.
type memoryPage [16]columns

// A memorySlot's owner is a client's stream and its index a component, or else they are −1 and a client.
type memorySlot struct{ owner, index int }

// NewMemory returns a memory that no client has written to.
func (r *Run) NewMemory() *Memory { return &Memory{pages: map[memorySlot]*memoryPage{}} }

func (mem *Memory) slot(l *layout, at memorySlot, n int) columns {
	if page := (memorySlot{at.owner, at.index / len(mem.last)}); mem.last == nil || page != mem.lastAt {
		if mem.lastAt, mem.last = page, mem.pages[page]; mem.last == nil {
			mem.last = new(memoryPage)
			mem.pages[page] = mem.last
		}
	}
	slot := &mem.last[at.index%len(mem.last)]
	if *slot == nil {
		*slot = l.newColumns(n)
	}
	return *slot
}

// Own returns the client's vector in the memory. What is written to it stays.
func (m *Machines) Own(mem *Memory) Vec {
	s := m.scope
	return m.recall(mem, s.groups, func(machine int) memorySlot {
		return memorySlot{-1, m.query.clients[machine]}
	})
}

// OwnFor returns the client's vector in the memory for a component from Choose or DrawComponent.
func (m *Machines) OwnFor(mem *Memory, z Sample) Vec {
	if len(z.components) != len(m.query.keys) {
		fail("OwnFor needs a component that Choose or DrawComponent returned in this round")
	}
	streams := len(m.engine.seeds)
	return m.recall(mem, m.query.columnsPerStream(), func(stream int) memorySlot {
		return memorySlot{m.query.clients[stream/streams]*streams + stream%streams, z.components[stream]}
	})
}

// recall borrows a vector whose columns come from the memory, n to a slot.
func (m *Machines) recall(mem *Memory, n int, at func(i int) memorySlot) Vec {
	mem.mutex.Lock()
	defer mem.mutex.Unlock()
	return m.scope.borrow(n, func(i int) columns { return mem.slot(m.scope.layout, at(i), n) }).handle()
}
