j
acmekkkkkkkkkkkkkkkk 