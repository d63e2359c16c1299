import { z } from 'zod';

const Order = z.object({ length: z.number().min(1).max(5) });

kcds.core.Events.on('playerCommand', (player, _command, [length]: string[]) => {
  const order = Order.safeParse({ length: Number(length) });
  if (order.success) player.setPhysicalProp({ kind: 'whip', length: order.data.length });
  else kcds.core.Chat.sendToPlayer(player, `${order.error.issues[0].path}: ${order.error.issues[0].code}`);
});
