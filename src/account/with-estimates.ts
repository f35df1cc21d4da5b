import type { Analysis, Finding, Request } from '../analysis/model';
import { totalsOf } from '../analysis/totals';
import { promptTokensOf } from '../apis/outcome';
import { costOf } from '../providers/cost';
import type { Shares } from '../replay/bill';
import type { Plan } from '../replay/plan';

/** The analysis, with the plan's estimates for the first requests of conversations that have no usage. */
export function withEstimates(analysis: Analysis, plan: Plan | undefined): Analysis {
  const estimates = new Map(plan?.applications.flatMap((application) => [...application.estimates]));
  if (estimates.size === 0) return analysis;

  // Requests point at each other and are looked up by identity, so all that points at a copy is copied too.
  const copies = new Map<Request | undefined, Request>();
  const copyOf = <One extends Request>(request: One): One => (copies.get(request) ?? request) as One;
  const copiesOf = <List extends Request[]>(requests: List): List => requests.map(copyOf) as List;
  for (const request of analysis.requests) {
    const previous = copies.get(request.previous);
    const copy = previous ? { ...request, previous } : estimated(request, estimates.get(request.line));
    if (copy !== request) copies.set(request, copy);
  }
  const copyOfFinding = <One extends Finding>(finding: One): One => ({
    ...finding,
    requests: copiesOf(finding.requests),
    example: { ...finding.example, earlier: copyOf(finding.example.earlier), request: copyOf(finding.example.request) },
    ...('broken' in finding && { broken: copiesOf(finding.broken) }),
    ...('hiddenIn' in finding && { hiddenIn: copiesOf(finding.hiddenIn) }),
  });

  const requests = copiesOf(analysis.requests);
  return {
    ...analysis,
    requests,
    broken: copiesOf(analysis.broken),
    findings: analysis.findings.map(copyOfFinding),
    totals: totalsOf(requests),
  };
}

function estimated(request: Request, shares: Shares | undefined): Request {
  // The plan of a growing log can be older than the request's usage.
  if (!shares || !request.usage || request.measured) return request;
  const whole = promptTokensOf(request.usage);
  const [cacheRead, cacheWrite] = [Math.floor(whole * shares.read), Math.floor(whole * shares.written)];
  const cacheWrite1h = Math.floor(whole * shares.writtenLonger);
  const usage = { ...request.usage, cacheRead, cacheWrite, cacheWrite1h, input: whole - cacheRead - cacheWrite };
  return {
    ...request,
    usage,
    cost: costOf(usage, request.rates, request.extraPasses),
    verdict: cacheRead + cacheWrite > 0 ? 'first' : 'uncached',
    blocksRead: undefined,
    readFrom: undefined,
  };
}
