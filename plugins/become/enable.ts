import { defineBecome } from 'fettle/plugin';

export default defineBecome({
  doc: 'Enters the privileged mode of a network device, as its terminal plugin says. On other hosts it does nothing.',
  isOnlyForDevices: true,
  prepare: () => (argv) => ({ argv }),
});
