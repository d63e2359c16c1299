//! Objects that live in the host, which scripts hold by reference.

use std::any::Any;
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use whipcord_entities::Id;
use whipcord_scripting_values::{HostValue, Value};

/// What tells one object from another, so that an engine can give the same script object every
/// time.
pub(crate) type ObjectKey = (usize, u64);

/// A reference to a player, a prop or the like.
#[derive(Debug)]
pub(crate) struct Handle {
    pub(crate) class: &'static str,
    pub(crate) id: Id,
    /// While it is set, engines keep the script's object, with any fields that the script put on
    /// it.
    live: Cell<bool>,
    data: Box<dyn Any>,
}

impl Handle {
    /// An object that carries its own data, and lasts as long as a script holds it.
    pub(crate) fn carrying(class: &'static str, data: impl Any) -> Value {
        let mut handle = Rc::new(Self {
            class,
            id: 0,
            live: Cell::new(false),
            data: Box::new(data),
        });
        let address = Rc::as_ptr(&handle) as Id;
        Rc::get_mut(&mut handle)
            .expect("nothing else holds it yet")
            .id = address;
        Value::Host(handle)
    }

    /// Another class's view of the same thing, which keeps that thing readable.
    pub(crate) fn part_of(whole: &Value, class: &'static str) -> Value {
        let id = whole.host::<Self>().map_or(0, |whole| whole.id);
        Value::Host(Rc::new(Self {
            class,
            id,
            live: Cell::new(false),
            data: Box::new(whole.clone()),
        }))
    }

    pub(crate) fn key(&self) -> ObjectKey {
        // Addresses of equal strings can differ, so the class goes in by its letters.
        (
            self.class.bytes().fold(1, |hash: usize, byte| {
                hash.wrapping_mul(31).wrapping_add(byte.into())
            }),
            self.id,
        )
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live.get()
    }

    pub(crate) fn data<T: Any>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }
}

impl HostValue for Handle {
    fn describe(&self) -> String {
        format!("a {}", self.class)
    }
}

/// Things of one class by id. One that is gone keeps its last values for as long as a script holds
/// it.
#[derive(Debug)]
pub(crate) struct HandleMap<T> {
    class: &'static str,
    /// The items are boxed, because a tree that is filled in order leaves half of each node empty.
    live: BTreeMap<Id, (Rc<Handle>, Box<T>)>,
    gone: HashMap<Id, (Rc<Handle>, Box<T>)>,
    sweep_at: usize,
    retired: Vec<ObjectKey>,
}

impl<T> HandleMap<T> {
    pub(crate) fn new(class: &'static str) -> Self {
        Self {
            class,
            live: BTreeMap::new(),
            gone: HashMap::new(),
            sweep_at: 0,
            retired: Vec::new(),
        }
    }

    pub(crate) fn insert(&mut self, id: Id, item: T) {
        self.insert_as(self.class, id, item);
    }

    /// The same as [`insert`](Self::insert), for one that scripts know by another class.
    pub(crate) fn insert_as(&mut self, class: &'static str, id: Id, item: T) {
        self.live.insert(
            id,
            (
                Rc::new(Handle {
                    class,
                    id,
                    live: Cell::new(true),
                    data: Box::new(()),
                }),
                Box::new(item),
            ),
        );
    }

    pub(crate) fn len(&self) -> usize {
        self.live.len()
    }

    pub(crate) fn get(&self, id: Id) -> Option<&T> {
        self.live.get(&id).map(|(_, item)| &**item)
    }

    pub(crate) fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.live.get_mut(&id).map(|(_, item)| &mut **item)
    }

    /// Live or gone, for an id that came from a handle.
    pub(crate) fn last(&self, id: Id) -> &T {
        self.find_last(id).expect("a handle keeps its item")
    }

    /// Live or gone, for any id.
    pub(crate) fn find_last(&self, id: Id) -> Option<&T> {
        self.entry(id).map(|(_, item)| &**item)
    }

    /// The script's value for it, or null.
    pub(crate) fn value(&self, id: Id) -> Value {
        self.entry(id)
            .map_or(Value::Null, |(handle, _)| Value::Host(handle.clone()))
    }

    fn entry(&self, id: Id) -> Option<&(Rc<Handle>, Box<T>)> {
        self.live.get(&id).or_else(|| self.gone.get(&id))
    }

    /// The live ones, by rising id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.live.iter().map(|(&id, (_, item))| (id, &**item))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (Id, &mut T)> {
        self.live
            .iter_mut()
            .map(|(&id, (_, item))| (id, &mut **item))
    }

    pub(crate) fn ids_where(&self, keep: impl Fn(&T) -> bool) -> Vec<Id> {
        self.iter()
            .filter(|(_, item)| keep(item))
            .map(|(id, _)| id)
            .collect()
    }

    /// Marks it as gone, and gives it if it was live.
    pub(crate) fn remove(&mut self, id: Id) -> Option<&mut T> {
        let (handle, item) = self.live.remove(&id)?;
        self.retired.push(handle.key());
        Some(&mut self.gone.entry(id).or_insert((handle, item)).1)
    }

    /// At a tick's end: gives what engines may let go of, and forgets what no script holds.
    pub(crate) fn retire(&mut self) -> Vec<ObjectKey> {
        for (handle, _) in self.retired.iter().filter_map(|(_, id)| self.gone.get(id)) {
            handle.live.set(false);
        }
        if self.gone.len() > self.sweep_at {
            self.gone
                .retain(|_, (handle, _)| Rc::strong_count(handle) > 1);
            self.sweep_at = 2 * self.gone.len() + 16;
        }
        std::mem::take(&mut self.retired)
    }
}
