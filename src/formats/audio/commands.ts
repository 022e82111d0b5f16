// Lists often give a recording as a command that decodes it. No command is run: one that only decodes names its file.

const FILE = String.raw`(?<path>"[^"$\x60]+"|'[^']+'|[^\s"'|<>;&$\x60-][^\s"'|<>;&$\x60]*)`;

/** Each program with the arguments that change nothing but the container, and perhaps pick a channel from 1. */
const COMMANDS = [
  String.raw`sph2pipe( -f\s*(wav|rif)| -p| -c\s*(?<channel>[12]))* ${FILE}`,
  String.raw`flac(?=.* (-[cs]*d[cs]*|--decode) )( -[cds]+| --(decode|stdout|silent|totally-silent))+ ${FILE}( -[cs]+)*`,
  String.raw`sox( -q| -V\d?| -t \w+)* ${FILE}( -t \.?wav| -b 16| -e signed(-integer)?)+ -( remix (?<channel>[1-9]))?`,
  String.raw`ffmpeg( -nostdin| -hide_banner| -(v|loglevel) \w+)* -i ${FILE}( -f wav| -(acodec|c:a) pcm_s16le)+ (-|pipe:1?)`,
  String.raw`cat ${FILE}`,
].map((command) => new RegExp(String.raw`^(\S*/)?${command}\s*\|?$`.replaceAll(' ', String.raw`\s+`)));

/** The file that a command decodes, and its channel from 0. Nothing if the command does more. */
export function decodedBy(command: string): { path: string; channel?: number } | undefined {
  for (const pattern of COMMANDS) {
    const { path, channel } = pattern.exec(command)?.groups ?? {};
    if (path) return { path: path.replace(/^["']|["']$/g, ''), channel: channel ? +channel - 1 : undefined };
  }
  return undefined;
}
