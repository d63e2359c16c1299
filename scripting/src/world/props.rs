//! World props, free or attached to a player.

use whipcord_entities::Id;
use whipcord_protocol::PropState;
use whipcord_scripting_boundary::Audience;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::World;
use crate::run_id::RunId;

#[derive(Debug)]
pub(crate) struct Prop {
    pub(crate) state: PropState,
    pub(crate) audience: Audience,
    pub(super) owner: RunId,
    /// False for what an animation holds: scripts never meet those.
    pub(crate) listed: bool,
    /// Keeps the holder readable for as long as the prop is.
    pub(crate) holder: Value,
}

impl World {
    pub(crate) fn spawn_prop(&mut self, owner: RunId, state: PropState) -> Result<Value> {
        if self.listed_props >= self.max_props {
            let message = format!(
                "the server already has {} props, which is its maxProps",
                self.max_props
            );
            return Err(ScriptError::range_error(message));
        }
        let id = self.add_prop(owner, state, true);
        self.listed_props += 1;
        self.raise("propSpawn", vec![self.props.value(id)]);
        Ok(self.props.value(id))
    }

    pub(super) fn add_prop(&mut self, owner: RunId, state: PropState, listed: bool) -> Id {
        let id = self.next_id();
        let holder = state.attachment.map(|attachment| attachment.holder);
        if let Some(player) = holder.and_then(|holder| self.players.get_mut(holder)) {
            player.attached.insert(id);
        }
        let holder = holder.map_or(Value::Null, |holder| self.players.value(holder));
        self.props.insert(
            id,
            Prop {
                state,
                audience: Audience::default(),
                owner,
                listed,
                holder,
            },
        );
        self.changed_props.insert(id);
        id
    }

    pub(crate) fn change_prop(&mut self, id: Id, change: impl FnOnce(&mut Prop)) -> bool {
        let Some(prop) = self.props.get_mut(id) else {
            return false;
        };
        change(prop);
        self.changed_props.insert(id);
        true
    }

    pub(crate) fn destroy_prop(&mut self, id: Id) -> bool {
        let Some(prop) = self.props.remove(id) else {
            return false;
        };
        if let Some(player) = prop
            .state
            .attachment
            .and_then(|attachment| self.players.get_mut(attachment.holder))
        {
            player.attached.remove(&id);
        }
        if prop.listed {
            self.listed_props -= 1;
            self.raise("propDestroy", vec![self.props.value(id)]);
        }
        self.changed_props.insert(id);
        true
    }

    /// An attached prop is wherever its holder is.
    pub(crate) fn dimension_of(&self, prop: &Prop) -> u32 {
        let holder = prop
            .state
            .attachment
            .map(|attachment| self.players.last(attachment.holder));
        holder.map_or(prop.state.dimension, |holder| {
            holder.state.placement.dimension
        })
    }
}
