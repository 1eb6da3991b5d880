// Plays a tune to forechord, and sounds the chord that was forecast for each beat.
// Run `forechord serve --send 127.0.0.1:57120`, boot the server for sound, and evaluate the block.
// It guesses at first, and has the tune by the second time round. Cmd-. stops it.
(
var daemon = NetAddr("127.0.0.1", 9410);
var tune = "Cmaj7 Cmaj7 Em7b5 A7 Dm7 Dm7 Fm7 Bb7 Em7 A7 Abmaj7 Abmaj7 Dm7 G7 C6 Db7".split($ );
var beatLength = 0.4, nextNotes = [], nextEight = [];

// All but /error are an address, two numbers, and then what we want. /notes puts its step first.
OSCdef(\forechordForecast, { |msg| nextEight = msg[3..] }, '/forecast');
OSCdef(\forechordHeard, { |msg| "now %  next %".format(msg[3], nextEight.join(" ")).postln }, '/heard');
OSCdef(\forechordNotes, { |msg| if(msg[3] == 1) { nextNotes = msg.drop(4) } }, '/notes');
OSCdef(\forechordError, { |msg| "forechord: %".format(msg[1]).warn }, '/error');

daemon.sendMsg('/reset');
daemon.sendMsg('/also', "notes");

Routine {
    inf.do { |count|
        var beat = count.asInteger;
        if(Server.default.serverRunning and: nextNotes.notEmpty) {
            (midinote: nextNotes, sustain: beatLength * 0.8, amp: 0.08).play;
        };
        daemon.sendMsg('/beat', beat % 4 + 1, tune.wrapAt(beat div: 2));
        beatLength.wait;
    }
}.play(SystemClock);
)
