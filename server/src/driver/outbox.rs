//! Gathers one send's datagrams, and sends them on all the sockets at once.

use std::sync::Arc;

use bytes::Bytes;
use whipcord_udp::Channel;

/// Fewer datagrams than this aren't worth waking other threads for.
const LEAST_SHARED: usize = 256;

/// By socket.
#[derive(Default)]
pub(super) struct Outbox(Vec<Vec<(Arc<Channel>, Bytes)>>);

impl Outbox {
    pub(super) fn push(&mut self, channel: &Arc<Channel>, datagram: Bytes) {
        let shard = channel.shard();
        self.0.resize_with(self.0.len().max(shard + 1), Vec::new);
        self.0[shard].push((channel.clone(), datagram));
    }

    pub(super) fn send(&mut self) {
        let send = |shard: &mut Vec<(Arc<Channel>, Bytes)>| {
            shard
                .drain(..)
                .for_each(|(channel, datagram)| channel.send(&datagram))
        };
        if self.0.len() == 1 || self.0.iter().map(Vec::len).sum::<usize>() < LEAST_SHARED {
            return self.0.iter_mut().for_each(send);
        }
        rayon_core::in_place_scope(|scope| {
            for shard in &mut self.0 {
                scope.spawn(move |_| send(shard));
            }
        });
    }
}
