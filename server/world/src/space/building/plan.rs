//! A floor plan on a grid. X runs along the front of the building, and Y away from it.

use glam::IVec2;

/// The side of a cell in metres, and so the least width of a corridor.
pub(super) const CELL: f32 = 2.5;
pub(super) const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A rectangle of cells, with both corners in it.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub min: IVec2,
    pub max: IVec2,
}

impl Block {
    pub fn of(cell: IVec2) -> Self {
        Self { min: cell, max: cell }
    }

    pub fn joined(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(self) -> IVec2 {
        self.max - self.min + 1
    }

    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| IVec2::new(x, y)))
    }

    /// Returns the offset from a cell to the nearest cell of this block.
    pub fn offset_from(self, cell: IVec2) -> IVec2 {
        cell.clamp(self.min, self.max) - cell
    }

    pub fn contains(self, cell: IVec2) -> bool {
        self.offset_from(cell) == IVec2::ZERO
    }
}

/// What stands on one cell of a floor plan. Rooms and corridors go by their indices in the blueprint.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Free,
    Room(usize),
    Corridor(usize),
    /// Two corridors that cross: the one that runs along X, and the one that runs along Y.
    Crossing(usize, usize),
}

impl Cell {
    /// Returns what stands on this cell for somebody who walks in the direction `way`. A crossing becomes the one of
    /// its two corridors that runs that way.
    pub fn along(self, way: IVec2) -> Self {
        match self {
            Self::Crossing(along_x, along_y) => Self::Corridor(if way.x == 0 { along_y } else { along_x }),
            plain => plain,
        }
    }

    pub fn is_part_of(self, place: Self) -> bool {
        self.along(IVec2::X) == place || self.along(IVec2::Y) == place
    }
}

/// A building's floor plan, as a grid of cells.
#[derive(Clone)]
pub(super) struct FloorPlan {
    /// Every cell that may be built on.
    pub grid: Block,
    cells: Vec<Cell>,
    pub rooms: Vec<Block>,
    /// The cell of the entrance room that has the front door. It is in the grid's first row.
    pub porch: IVec2,
    /// Each inner door, as the corridor's cell and the room's cell that it lies between.
    pub doors: Vec<[IVec2; 2]>,
}

impl FloorPlan {
    pub fn new(size: IVec2, rooms: Vec<Block>, porch: IVec2) -> Self {
        let grid = Block { min: IVec2::ZERO, max: size - 1 };
        let cells = vec![Cell::Free; size.element_product() as usize];
        let mut plan = Self { grid, cells, rooms: Vec::new(), porch, doors: Vec::new() };
        for (index, room) in rooms.iter().enumerate() {
            for cell in room.cells() {
                plan.set(cell, Cell::Room(index));
            }
        }
        Self { rooms, ..plan }
    }

    /// Returns what stands on a cell. Everything outside the grid is free.
    pub fn at(&self, cell: IVec2) -> Cell {
        self.index(cell).map_or(Cell::Free, |index| self.cells[index])
    }

    pub fn set(&mut self, cell: IVec2, to: Cell) {
        if let Some(index) = self.index(cell) {
            self.cells[index] = to;
        }
    }

    pub fn is_vacant(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| self.cells[index] == Cell::Free)
    }

    /// Returns the smallest block that holds all that is built.
    pub fn built(&self) -> Block {
        let built = self.grid.cells().filter(|cell| self.at(*cell) != Cell::Free);
        built.map(Block::of).fold(Block::of(self.porch), Block::joined)
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        self.grid.contains(cell).then(|| (cell.y * self.grid.size().x + cell.x) as usize)
    }
}
