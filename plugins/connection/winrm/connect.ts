import { type ConnectContext, type Connection, Unreachable } from 'fettle/plugin';
import { WinRmConnection } from './connection.ts';
import type { WinRmDestination } from './destination.ts';
import { HttpLane } from './http-lane.ts';
import type { Service } from './lane.ts';
import { pythonService } from './python-lane.ts';
import { routeTo } from './route.ts';

type Login = WinRmDestination['logins'][number];

/** Tries each login in turn, for as long as it is the login that fails. */
export async function connectWinRm(destination: WinRmDestination, context: ConnectContext): Promise<Connection> {
  const refusals: Unreachable[] = [];
  for (const login of destination.logins) {
    try {
      const service = await serviceFor(destination, login, context);
      const connection = await WinRmConnection.start(service, context.signal);
      context.controller.log(3, `connected to ${service.url} with the ${login.kind} login`, destination.address);
      return connection;
    } catch (error) {
      if (!(error instanceof Unreachable && error.code === 'login-denied')) throw error;
      refusals.push(error);
    }
  }
  const summary = refusals.map(({ message }) => message).join('; ');
  throw new Unreachable({ code: 'login-denied', summary, hint: refusals.at(-1)?.diagnostic.hint });
}

async function serviceFor(destination: WinRmDestination, login: Login, context: ConnectContext): Promise<Service> {
  if ('plugin' in login) return pythonService(destination, login, context);
  const route = routeTo(login, context);
  const { operationTimeout, timeout: readTimeout } = destination;
  return { url: login.url, operationTimeout, readTimeout, openLane: () => new HttpLane(route) };
}
