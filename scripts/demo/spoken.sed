# Turns a lower-case Asterisk transcript into the words that are spoken. A line left empty is not used.

# Tones, silence and remarks in brackets; numbers such as 500, which have several readings.
/[(<]|[0-9][0-9a-z]/ s/.*//
s/\[[^]]*\]//g

s/\*/ star /g
s/#/ pound /g
s/0/ zero /g
s/1/ one /g
s/2/ two /g
s/3/ three /g
s/4/ four /g
s/5/ five /g
s/6/ six /g
s/7/ seven /g
s/8/ eight /g
s/9/ nine /g

# Misspellings in the transcripts.
s/exclaimation/exclamation/g
s/fourtieth/fortieth/g
s/indentified/identified/g
s/represenatives/representatives/g
s/umute/unmute/g
s/witheld/withheld/g

s/[^a-z']+/ /g
s/^ | $//g
