*
acmekkkkkkkkkkkkkkkk 